// Finds the first negligible pivot of the factors that a team has just made.
#pragma once

#include "base/negligible.cuh"
#include "lu/across_lanes.cuh"

namespace shoal::device {

// Whether any pivot is small enough to need the test. It is enough that one member says so.
template <class K, int Carried>
SHOAL_DEVICE bool has_suspect_pivot(const System<K, Carried>& system) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  // Lanes that keep no L have not divided it by the pivots, so it is no larger than U and may be counted in.
  constexpr bool all_like_u = K::lanes > 1 && K::pivoting && !System<K, Carried>::keeps_l;
  unsigned size_of_u = 0;
  unsigned size_of_l = 0;
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (all_like_u ? r * K::lanes < j : Held::above(r, j))
        size_of_u = with_size_of(size_of_u, system.a[j][r]);
      if (!K::pivoting && Held::holds(r) && Held::below(r, j))
        size_of_l = with_size_of(size_of_l, system.a[j][r]);
    }
  }
  const unsigned limit = suspect_size<T, K::n>(Held::Team::max(size_of_u));
  bool suspect = exceeds_pivoting<T>(size_of_l);
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) suspect |= rough_size(system.diagonal[r]) <= limit;
  return suspect;
}

// Needs L and U in the registers, in LAPACK's order.
template <class K, int Carried>
SHOAL_DEVICE int first_negligible_in_registers(const System<K, Carried>& system) {
  using Held = RowsOf<K>;
  Column<RoundingError<typename K::Element>, Held::slots> errors;
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    SHOAL_UNROLL
    for (int r = j / K::lanes; r < Held::slots; ++r) {
      // The entry of U's row j in the column that has this slot's number.
      typename K::Element u{};
      SHOAL_UNROLL
      for (int k = larger(j + 1, r * K::lanes); k < smaller(K::n, (r + 1) * K::lanes); ++k)
        u = pick(Held::is_row(r, k), Held::from_row(system.a[k], j), u);
      if (Held::below(r, j)) errors[r].add(system.a[j][r], u);
    }
  }
  return Held::first_where([&](int r) { return errors[r].swamps(system.diagonal[r]); });
}

// After factor_across_lanes. L has been divided by the pivots only if it is kept.
template <class K, bool KeepsL>
SHOAL_RARE int first_negligible_in_tile(Place<K> team) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  RowList<K> origins;
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) origins[r] = taken<K>(team, Held::row(r));
  Column<RoundingError<T>, Held::slots> errors;
  SHOAL_UNROLL_BY(1)
  for (int j = 0; j < K::n - 1; ++j) {
    const int row_of_u = taken<K>(team, j);
    const auto divisor = pivot_divisor(work<K>(team, row_of_u, j));
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (j >= Held::row(r)) continue;
      const T l = work<K>(team, origins[r], j);
      errors[r].add(KeepsL ? l : l / divisor, work<K>(team, row_of_u, Held::row(r)));
    }
  }
  return Held::first_where([&](int r) { return errors[r].swamps(work<K>(team, origins[r], Held::row(r))); });
}

}  // namespace shoal::device
