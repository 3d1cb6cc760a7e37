// getrf by a block: A = P L U in place, with LAPACK's pivots and info.
#pragma once

#include "lu/condition_block.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrf_block(const Arguments& arguments) {
  const Block<K> block;
  const auto condition = condition_of(block, arguments);
  with_factors(block, arguments, [&](const auto& factors, int info) {
    report_info(block, arguments, info);
    keep_factors(block, factors, arguments);
    report_rcond(block, arguments, condition, factors, info);
  });
}

}  // namespace shoal::device
