// det: the determinant of A, or with K::logarithm its sign and the logarithm of its modulus. A is only read.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ...
#pragma once

#include "lu/determinant.cuh"
#include "lu/team.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void det(const Arguments& arguments) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  const Share<K> share(arguments);
  System<K, 0> system;
  form_matrix(share, arguments, system.a);
  const int info = factor(system, share.place);
  send_info(share, arguments, info);

  Unbounded<T> part(one<T>());
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    if (Held::holds(r)) part = part * Unbounded<T>(system.diagonal[r]);
  }
  int pairs = 0;
  SHOAL_UNROLL
  for (int k = 0; k < K::n - 1; ++k) {
    const int origin = Held::from_row(system.origins, k);
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r)
      pairs += Held::holds(r) && Held::below(r, k) && system.origins[r] < origin;
  }
  const Unbounded<T> product = determinant_from<typename Held::Team>(part, pairs);
  if (speaks_for_system(share)) report_determinant<K>(arguments, share.number(), product, info);
}

}  // namespace shoal::device
