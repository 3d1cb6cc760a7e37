// From the public descriptors to problems.
#pragma once

#include <shoal/descriptors.hpp>

#include "problem/problem.hpp"

namespace shoal::generator {

/// Has yet to be checked.
Problem problem_of(const Descriptor& descriptor, bool mixed = false);

inline Problem make_problem(const Descriptor& descriptor, bool mixed = false) {
  return checked(problem_of(descriptor, mixed));
}

}  // namespace shoal::generator
