// LU with LAPACK's partial pivoting in one thread, fully unrolled. Rows really change places, by selects, so
// that finished rows cost no more arithmetic.
#pragma once

#include "system.cuh"

namespace shoal::device {

template <class T, int N>
SHOAL_DEVICE void swap_rows(int k, int pivot, Column<T, N>& column) {
  const T displaced = column[k];
  SHOAL_UNROLL
  for (int i = k + 1; i < N; ++i) {
    column[k] = pick(pivot == i, column[i], column[k]);
    column[i] = pick(pivot == i, displaced, column[i]);
  }
}

template <class K, int Carried>
SHOAL_DEVICE void factor_in_thread(System<K, Carried>& system) {
  constexpr int n = K::n;
  auto& a = system.a;
  system.origins = RowsOf<K>::in_order();
  SHOAL_UNROLL
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    Rank best = rank_of(a[k][k]);
    SHOAL_UNROLL
    for (int i = k + 1; i < n; ++i) {
      const Rank rank = rank_of(a[k][i]);
      if (rank > best) {
        best = rank;
        pivot = i;
      }
    }
    if constexpr (Carried == 0) swap_rows(k, pivot, system.origins);
    SHOAL_UNROLL
    for (int j = System<K, Carried>::keeps_l ? 0 : k; j < n + Carried; ++j) swap_rows(k, pivot, a[j]);
    system.pivots[k] = pivot;
    system.diagonal[k] = a[k][k];

    const auto divisor = K::writes_factors || !K::solves ? pivot_divisor(a[k][k]) : Divisor(a[k][k]);
    SHOAL_UNROLL
    for (int i = k + 1; i < n; ++i) {
      a[k][i] = a[k][i] / divisor;
      SHOAL_UNROLL
      for (int j = k + 1; j < n + Carried; ++j) a[j][i] = minus_product(a[j][i], a[k][i], a[j][k]);
    }
  }
}

// Makes the exchanges that were left out of an L which is not kept.
template <class K, int Carried>
SHOAL_DEVICE void put_l_in_order(System<K, Carried>& system) {
  SHOAL_UNROLL
  for (int k = 1; k < K::n; ++k) {
    SHOAL_UNROLL
    for (int j = 0; j < k; ++j) swap_rows(k, system.pivots[k], system.a[j]);
  }
}

}  // namespace shoal::device
