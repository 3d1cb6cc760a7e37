// The commands, each in a file of its name. They throw on failure, and leave the printing to their caller.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report.hpp"

namespace shoal::command {

struct SolveOptions {
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> x;
  std::optional<std::string> info;
  std::optional<std::string> blocks;
  std::string algorithm = "automatic";
  std::string device = "auto";
};

struct KernelOptions {
  std::vector<std::string> problem;  // its text form, in one piece or several
  std::optional<std::string> arch;
};

Report solve(const SolveOptions& options);
Report emit(const KernelOptions& options);
Report explain(const KernelOptions& options);

}  // namespace shoal::command
