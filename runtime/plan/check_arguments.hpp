#pragma once

#include <string_view>

#include <shoal/arguments.hpp>

#include "base/arguments.cuh"
#include "plan/roles.hpp"
#include "problem/problem.hpp"

namespace shoal::detail {

/// Refuses an imaginary part for a real type.
void check_scalar(std::string_view name, const Scalar& scalar, Type type);

/// What holds even if there is nothing to compute: a count that is not negative, and no argument that the
/// operation does not take.
void check_call(const generator::Problem& problem, const Arguments& arguments);

/// The kernel's arguments for the whole batch, with every default filled in. Needs a problem and a batch that
/// are not empty. No function here allocates unless it throws.
device::Arguments kernel_arguments(const generator::Problem& problem, const PerOperand<Role>& roles,
                                   const Arguments& arguments, const Site& site);

inline device::Arguments kernel_arguments(const generator::Problem& problem, const Arguments& arguments) {
  return kernel_arguments(problem, roles_of(problem), arguments, {});
}

/// The same for a product, less its turns. With k = 0 there is nothing to sum, and alpha is 0.
device::Product product_arguments(const generator::Problem& problem, const PerOperand<Role>& roles,
                                  const Arguments& arguments, const Site& site);

}  // namespace shoal::detail
