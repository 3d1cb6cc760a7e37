#pragma once

#include "terms.hpp"

namespace shoal::test {

/// Draws whichever of alpha and beta the problem takes, or leaves them out. An output that beta scales gets
/// old values. A shifted problem is given the matrices that its scalars shift to the systems' own.
Batch with_any_scalars(const Problem& problem, Batch batch, Random& random);

}  // namespace shoal::test
