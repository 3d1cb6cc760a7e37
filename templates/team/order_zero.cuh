// A matrix of order 0 has a determinant of 1, and LAPACK gives it an rcond of 1. A thread takes each system.
#pragma once

#include "base/options.cuh"
#include "base/report.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void order_zero(const Arguments& arguments) {
  using T = typename K::Element;
  const Index own = arguments.first + static_cast<Index>(block_index()) * K::threads + thread_index();
  if (own >= arguments.end || !is_wanted<K>(arguments, own)) return;
  const Index k = callers_number<K>(arguments, own);
  report(arguments, k, 0);
  if (arguments.det.data != nullptr) report_number(arguments.det, k, one<T>());
  if (arguments.logarithm.data != nullptr) report_number<RealOf<T>>(arguments.logarithm, k, 0);
  if (arguments.rcond.data != nullptr) report_number<RealOf<T>>(arguments.rcond, k, 1);
}

}  // namespace shoal::device
