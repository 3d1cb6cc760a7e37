// A table of the configurations that won when they were timed, as text:
//
//   # shoal tuning 1
//   sm_90 | gesv f64 n=12 | registers lanes=4 threads=64 staging=all  # a comment
//
// Fields are matched as text and never interpreted. A table is therefore quick to read, and what another
// release wrote survives a merge and cannot be misread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::generator {

inline constexpr int tuning_version = 1;

struct TuningEntry {
  std::string device;  // an architecture's name, or "host"
  std::string problem;
  std::string config;
  std::string comment = {};

  friend bool operator==(const TuningEntry&, const TuningEntry&) = default;
};

class Tuning {
 public:
  /// Takes any bytes; none make an empty table. A refusal starts with "name:line: ".
  Tuning(std::string name, std::string_view text);

  /// Of several entries for one device and problem, the last counts.
  [[nodiscard]] std::optional<TuningEntry> find(std::string_view device, std::string_view problem) const;
  /// Replaces the entry that counts, or appends one.
  void set(const TuningEntry& entry);

  [[nodiscard]] std::vector<TuningEntry> entries() const;
  [[nodiscard]] const std::string& name() const { return name_; }
  /// With its comments, and its entries spelled one way.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(std::string_view line);
  [[nodiscard]] std::string_view line_of(std::string_view device, std::string_view problem) const;

  std::string name_;
  std::string text_;
};

/// A problem as an entry names it. Counts of right-hand sides that share a kernel share the least of them.
std::string tuning_key(Problem problem);

/// The files of generator/tuning/tuned, built into the library.
const Tuning& shipped_tuning();

}  // namespace shoal::generator
