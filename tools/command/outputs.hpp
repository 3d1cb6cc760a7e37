// The files that `solve` writes.
#pragma once

#include <optional>

#include "commands.hpp"
#include "pipeline.hpp"

namespace shoal::command {

/// Making one refuses names that would lose an input. No destination changes before `commit`.
class Outputs {
 public:
  Outputs(const SolveOptions& options, const Job& job);

  Files with(Array* a, Array* b);
  void commit();
  void discard();

 private:
  std::optional<OutputFile> x_;
  std::optional<OutputFile> info_;
  bool x_replaces_b_ = false;
};

}  // namespace shoal::command
