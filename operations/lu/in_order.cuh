// LU without pivoting, by a thread or across lanes. Every row's place is known when the kernel is compiled,
// so finished slots drop out and nothing passes through shared memory.
#pragma once

#include "lu/system.cuh"

namespace shoal::device {

template <class K, int Carried>
SHOAL_DEVICE void factor_in_order(System<K, Carried>& system) {
  using Held = RowsOf<K>;
  auto& a = system.a;
  system.origins = Held::in_order();
  SHOAL_UNROLL
  for (int k = 0; k < K::n; ++k) {
    const int slot = k / K::lanes;
    const auto pivot = Held::from_row(a[k], k);
    if (k % K::lanes == 0 || Held::is_row(slot, k)) system.diagonal[slot] = pivot;
    const auto divisor = pivot_divisor(pivot);
    SHOAL_UNROLL
    for (int r = slot; r < Held::slots; ++r) {
      if (Held::below(r, k)) a[k][r] = a[k][r] / divisor;
    }
    SHOAL_UNROLL
    for (int j = k + 1; j < K::n + Carried; ++j) {
      const auto u = Held::from_row(a[j], k);
      SHOAL_UNROLL
      for (int r = slot; r < Held::slots; ++r) {
        if (Held::below(r, k)) a[j][r] = minus_product(a[j][r], a[k][r], u);
      }
    }
  }
  // A slot past the last row must pass for a copy of it.
  const auto last = Held::from_row(system.diagonal, K::n - 1);
  if (!Held::holds(Held::slots - 1)) system.diagonal[Held::slots - 1] = last;
}

}  // namespace shoal::device
