// getrf by a block: A = P L U in place, with LAPACK's pivots and info.
#pragma once

#include "condition_block.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrf_block(const Arguments& arguments) {
  const Crew<K> crew;
  const auto condition = condition_of(crew, arguments);
  with_factors(crew, arguments, [&](const auto& factors, int info) {
    report_info(crew, arguments, info);
    store_factors(crew, factors, own_factors<K>(arguments));
    report_rcond(crew, arguments, condition, factors, info);
  });
}

}  // namespace shoal::device
