// From the public descriptors to problems.
#pragma once

#include <shoal/descriptors.hpp>

#include "problem/problem.hpp"

namespace shoal::generator {

/// Has yet to be checked.
Problem problem_of(const Descriptor& descriptor);

/// Checked.
Problem make_problem(const Descriptor& descriptor, bool mixed = false);

}  // namespace shoal::generator
