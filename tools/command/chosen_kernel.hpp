#pragma once

#include "commands.hpp"
#include "emit/emit.hpp"
#include "problem/problem.hpp"
#include "target.hpp"
#include "tuning/decide.hpp"

namespace shoal::command {

/// The kernel that a plan would use, found without making one.
struct ChosenKernel {
  generator::Problem problem;
  generator::Target target;
  generator::Decision choice;
  generator::Source source;
};

generator::Problem problem_of(const KernelOptions& options);
ChosenKernel choose_kernel(const KernelOptions& options);

/// The fields that `emit` and `explain` share.
Json describe(const ChosenKernel& kernel);

/// Compiles it.
Report explain(const ChosenKernel& kernel);

}  // namespace shoal::command
