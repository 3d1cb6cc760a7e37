// getrf: A = P L U in place, with LAPACK's pivots and info.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ...
#pragma once

#include "lu/condition.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrf(const Arguments& arguments) {
  const Share<K> share(arguments);
  System<K, 0> system;
  form_matrix(share, arguments, system.a);
  const auto condition = condition_of<K>(system.a);
  const int info = factor(system, share.place);
  send_info(share, arguments, info);
  send_factors(share, arguments, system.a, system.pivots);
  send_rcond(share, arguments, rcond_of(condition, system, share.place, info));
}

}  // namespace shoal::device
