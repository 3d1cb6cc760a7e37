// getrf by a block: A = P L U in place, with LAPACK's pivots and info.
#pragma once

#include "lu_block.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrf_block(const Arguments& arguments) {
  const Crew<K> crew;
  const InMemory<K, typename K::A> a(arguments.a, own_system(arguments));
  if constexpr (on_chip<K>) {
    const auto matrix = Strip<K, K::n>::at(crew, 0, 0, K::n);
    fetch_strip(crew, matrix, a);
    await_entries<K>();
    factor_strip(crew, matrix, arguments);
    report_info(crew, arguments, first_zero_pivot(crew, matrix));
    store_factors(crew, matrix, a);
  } else {
    factor_in_strips(crew, a, a, arguments);
    report_info(crew, arguments, first_zero_pivot(crew, a));
    store_factors(crew, a, a);
  }
}

}  // namespace shoal::device
