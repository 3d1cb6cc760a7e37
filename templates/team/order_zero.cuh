// Some outputs have a value even for a matrix of order 0, which K::answer writes. A thread takes each system.
#pragma once

#include "base/options.cuh"
#include "base/report.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void order_zero(const Arguments& arguments) {
  const Index own = arguments.first + static_cast<Index>(block_index()) * K::threads + thread_index();
  if (own >= arguments.end || !is_wanted<K>(arguments, own)) return;
  const Index k = callers_number<K>(arguments, own);
  report(arguments, k, 0);
  K::answer(arguments, k);
}

}  // namespace shoal::device
