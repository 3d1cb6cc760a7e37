// A workspace whose cache is ./cache, with the cheapest system to solve.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "workspace.hpp"

namespace shoal::test {

class CacheWorkspace {
 public:
  CacheWorkspace();

  [[nodiscard]] Outcome shell(const std::string& line) const;
  /// Starts all the lines at once, and waits for them.
  [[nodiscard]] std::vector<Outcome> together(const std::vector<std::string>& lines) const;

  /// Makes `folder` a cache that holds the kernel of solve_line(), and returns that entry's file.
  std::filesystem::path seed(const std::string& folder) const;  // NOLINT(modernize-use-nodiscard)
  /// The entries and temporary files of a cache.
  [[nodiscard]] std::vector<std::filesystem::path> files_in(const std::string& folder) const;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return work_.path(name); }

 private:
  Workspace work_;
};

/// The back end under test, as --arch names it.
const std::string& arch();

/// Solves the workspace's system on the back end under test.
std::string solve_line();
/// Warms the kernel of that solve, with no GPU in sight.
std::string warm_line();

/// Checks that a solve_line() found the right solution, and returns where its kernel came from.
std::string solved(const Outcome& outcome);

/// Checks the status of a `shoal warm --json`, and returns how many were compiled, cached and failed.
std::vector<int> warmed(const Outcome& outcome, int status = 0);

}  // namespace shoal::test
