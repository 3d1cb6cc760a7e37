// cuSolverDx through libmathdx, whose wheel holds the compiled routines. The wheel of its C++ headers lacks
// them.
#pragma once

#include <string>

#include "variant.hpp"

namespace shoal::bench::dx {

bool takes(const generator::Problem& problem);

std::string version();

/// The variant, with what cuSolverDx suggests for the systems and threads that it leaves open.
Variant with_suggestions(Variant variant);

/// The elements of workspace that one call of the variant's function needs.
std::int64_t work_size(const Variant& variant);

struct DeviceFunction {
  std::string lto_ir;  // of the function named dx_ and the operation
  std::string fatbin;  // of the routines that it calls
};

DeviceFunction device_function(const Variant& variant);

}  // namespace shoal::bench::dx
