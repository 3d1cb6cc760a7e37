// shoal::large on one GPU, against calling its libraries directly.
#pragma once

#include <cstdint>

#include "report.hpp"

namespace shoal::bench {

/// Times f64 LU and Cholesky with cuSOLVER, and with cuSOLVERMp if the build found it. Shoal's time has its
/// allocations and its checks of the pivots, while the direct call has its workspace ready.
Figures report_large(std::int64_t order);

}  // namespace shoal::bench
