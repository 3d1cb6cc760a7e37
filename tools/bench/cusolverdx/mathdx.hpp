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

struct DeviceFunction {
  std::string lto_ir;  // of dx_gesv, dx_getrf or dx_getrs
  std::string fatbin;  // of the routines that it calls
};

DeviceFunction device_function(const Variant& variant);

}  // namespace shoal::bench::dx
