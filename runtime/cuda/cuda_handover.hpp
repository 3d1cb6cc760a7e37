// Private to the CUDA back end.
#pragma once

#include <memory>

#include "backend.hpp"
#include "cuda/cuda_driver.hpp"

namespace shoal::detail {

/// All that are alive on a device share one of the driver's pools, which keeps its memory between calls and
/// gives it back with the last of them.
std::shared_ptr<const Handover> cuda_handover(CUdevice device);

}  // namespace shoal::detail
