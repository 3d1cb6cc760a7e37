// LU with LAPACK's partial pivoting in one thread, fully unrolled. Rows really change places, by selects, so
// that finished rows cost no more arithmetic.
#pragma once

#include "lu/system.cuh"

namespace shoal::device {

template <class T, int N>
SHOAL_DEVICE void swap_rows(int k, int pivot, Column<T, N>& column) {
  const T displaced = column[k];
  SHOAL_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i <= k) continue;
    column[k] = pick(pivot == i, column[i], column[k]);
    column[i] = pick(pivot == i, displaced, column[i]);
  }
}

// Of about the same magnitude, which is all that the test of a pivot needs of L.
template <class T>
SHOAL_DEVICE T in_one_register(T x) {
  if constexpr (Parts<T>::count == 1) {
    return Format<T>::from(high_word(x));
  } else {
    return from_real<T>(Format<RealOf<T>>::from(settled(high_word(magnitude(x)))));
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
    for (int i = 0; i < n; ++i) {
      if (i <= k) continue;
      const Rank rank = rank_of(a[k][i]);
      if (rank > best) {
        best = rank;
        pivot = i;
      }
    }
    if constexpr (Carried == 0) swap_rows(k, pivot, system.origins);
    SHOAL_UNROLL
    for (int j = 0; j < n + Carried; ++j) {
      if (System<K, Carried>::keeps_l || j >= k) swap_rows(k, pivot, a[j]);
    }
    system.pivots[k] = pivot;
    system.exchanges[k / 8] = settled((k % 8 == 0 ? 0 : system.exchanges[k / 8]) + (pivot << k % 8 * 4));
    system.diagonal[k] = a[k][k];

    const auto divisor = K::writes_factors || !K::solves ? pivot_divisor(a[k][k]) : Divisor(a[k][k]);
    SHOAL_UNROLL
    for (int i = 0; i < n; ++i) {
      if (i <= k) continue;
      a[k][i] = a[k][i] / divisor;
      SHOAL_UNROLL
      for (int j = 0; j < n + Carried; ++j) {
        if (j > k) a[j][i] = minus_product(a[j][i], a[k][i], a[j][k]);
      }
      if constexpr (!System<K, Carried>::keeps_l) a[k][i] = in_one_register(a[k][i]);
    }
  }
}

// Makes the exchanges that were left out of an L which is not kept.
template <class K, int Carried>
SHOAL_DEVICE void put_l_in_order(System<K, Carried>& system) {
  SHOAL_UNROLL
  for (int k = 1; k < K::n; ++k) {
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      if (j < k) swap_rows(k, system.exchanges[k / 8] >> k % 8 * 4 & 15, system.a[j]);
    }
  }
}

}  // namespace shoal::device
