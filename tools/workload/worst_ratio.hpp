#pragma once

#include "workload.hpp"

namespace shoal::bench {

inline constexpr double ratio_limit = 30;

/// LAPACK's test ratio, which should stay under ratio_limit, of the solution or product, and of any factors
/// that are kept. It is the worst of some systems spread from the batch's first to its last, and infinite if
/// one is NaN.
double worst_ratio(const Batch& batch);

}  // namespace shoal::bench
