// A block's way to lu/rcond.cuh.
#pragma once

#include "lu/block.cuh"
#include "lu/invert_block.cuh"

namespace shoal::device {

// Must come last, as it reorders the factors and overwrites the right-hand sides.
template <class K, class Factors, class Real>
SHOAL_DEVICE void report_rcond(const Block<K>& block, const Arguments& arguments, Condition<Real> condition,
                               const Factors& factors, int info) {
  if constexpr (K::rcond) {
    if (slice_index() != 0) return;
    Real norm = 0;
    if (info == 0) {
      Block<K>::barrier();
      if constexpr (!keeps_in_order<K>) order_factors(block, factors);
      norm = invert(block, arguments, factors, condition.scale(), [](const auto& /*strip*/) {});
    }
    const Real rcond = condition.reciprocal(norm, condition.scale(), info);
    for_each_reported(block, arguments,
                      [&](Index k) { report_number(arguments.operands[K::At::rcond], k, rcond); });
  }
}

}  // namespace shoal::device
