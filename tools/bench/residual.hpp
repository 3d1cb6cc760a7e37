#pragma once

#include "workload.hpp"

namespace shoal::bench {

/// LAPACK's test ratio, which should stay under 30: of the factors for getrf, else of the solution. It is the
/// worst of some systems spread from the batch's first to its last, and infinite if one of them is NaN.
double worst_ratio(const Batch& batch);

}  // namespace shoal::bench
