#pragma once

#include <map>
#include <string>

#include "measure.hpp"

namespace shoal::bench {

/// Prints the newest row, under the table's heading if it is the first.
void print_last_row(const Run& run);

/// A row has an entry for each key of "peers", null where that peer was not timed. A ratio that is not finite
/// is null too.
void write_json(const Run& run, const std::string& path);

/// What --forms, --latency, --group or --large measured.
struct Figures {
  std::string card;
  std::map<std::string, double> values = {};  // each name ends in its unit, as "assembled n=6 fused ns" does
  bool right = true;
};

void write_json(const Figures& figures, const std::string& path);
Figures read_figures(const std::string& path);

}  // namespace shoal::bench
