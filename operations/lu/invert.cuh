// inv(L U) by a team. Each member solves z L U = e for the rows that it holds, so that the left residual is
// small, as LAPACK's getri makes it. Solving for columns would bound only the right one.
#pragma once

#include "base/division.cuh"
#include "team/rows.cuh"

namespace shoal::device {

// z = scale inv(L U). Column k of it is the inverse's column origins[k].
template <class K, class Factors>
SHOAL_DEVICE void invert(const Factors& factors, const Entries<K>& diagonal,
                         RealOf<typename K::Element> scale, Entries<K>* z) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  Column<Divisor<T>, Held::slots> divisors;
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    divisors[r] = pivot_divisor(diagonal[r]);
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) z[j][r] = Held::is_row(r, j) ? from_real<T>(scale) : T{};
  }
  // The inverse of U is triangular too, so the later slots have only zeros.
  SHOAL_UNROLL
  for (int k = 0; k < K::n; ++k) {
    const Divisor<T> divisor = Held::from_row(divisors, k);
    SHOAL_UNROLL
    for (int r = 0; r <= k / K::lanes; ++r) z[k][r] = z[k][r] / divisor;
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      if (j <= k) continue;
      const T u = factors.load(k, j);
      SHOAL_UNROLL
      for (int r = 0; r <= k / K::lanes; ++r) z[j][r] = minus_product(z[j][r], z[k][r], u);
    }
  }
  // A thread goes through L by columns, so that z takes over its registers. Lanes go by rows of their tile.
  SHOAL_UNROLL
  for (int outer = K::n - 1; outer >= 0; --outer) {
    SHOAL_UNROLL
    for (int inner = K::n - 1; inner >= 0; --inner) {
      const int k = K::lanes == 1 ? inner : outer;
      const int j = K::lanes == 1 ? outer : inner;
      if (j >= k) continue;
      const T l = factors.load(k, j);
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) z[j][r] = minus_product(z[j][r], z[k][r], l);
    }
  }
}

}  // namespace shoal::device
