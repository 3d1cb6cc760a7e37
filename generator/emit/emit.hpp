#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "method/config.hpp"
#include "problem/problem.hpp"
#include "team/tiles.hpp"

namespace shoal::generator {

/// A kernel's source, which includes headers of templates/, and what a launch must know of it.
struct Source {
  std::string name;
  std::string text;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<int> shared_percent = {};  // of the most that a multiprocessor can take from its L1 cache
  bool bounds_blocks = false;              // its launch bounds say how many must fit a multiprocessor
  std::int64_t workspace_bytes = 0;        // for each block that is running

  friend bool operator==(const Source&, const Source&) = default;
};

/// Needs a problem from work_of.
Source emit(const Problem& problem, const Config& config);

/// As the device code spells it.
std::string_view element_name(Type type);

/// The constants and layouts that describe a team's work to the templates.
std::string team_members(const Problem& problem, const Config& config, const Tiles& tiles);

}  // namespace shoal::generator
