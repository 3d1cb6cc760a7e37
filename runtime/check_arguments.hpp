#pragma once

#include <shoal/arguments.hpp>

#include "arguments.cuh"
#include "problem.hpp"

namespace shoal::detail {

/// What holds even if there is nothing to compute: a count that is not negative, and no argument that the
/// operation does not take.
void check_call(const generator::Problem& problem, const Arguments& arguments);

/// The kernel's arguments for the whole batch, with every default filled in. Needs a problem and a batch that
/// are not empty. Neither function allocates unless it throws.
device::Arguments kernel_arguments(const generator::Problem& problem, const Arguments& arguments);

}  // namespace shoal::detail
