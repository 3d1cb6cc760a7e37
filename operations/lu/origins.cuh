// The row of A that each row of stored factors came from.
#pragma once

#include "lu/pivots.cuh"
#include "team/rows.cuh"

namespace shoal::device {

// Follows each of this lane's rows back through the exchanges. Those after its own cannot have moved it.
template <class K, class Pivots>
SHOAL_DEVICE RowList<K> origins_from(const Pivots& pivots) {
  RowList<K> rows = RowsOf<K>::in_order();
  if constexpr (K::pivoting && K::n > warp_lanes && K::lanes < warp_lanes) {
    // Unrolled, so many exchanges would be slow to compile.
    SHOAL_UNROLL
    for (int slot = RowsOf<K>::slots - 1; slot >= 0; --slot) {
      const int own = pivots.load(RowsOf<K>::row(slot), 0);
      SHOAL_UNROLL_BY(1)
      for (int k = smaller(slot * K::lanes + K::lanes, K::n) - 1; k >= slot * K::lanes; --k) {
        const int pivot = Team<K::lanes>::broadcast(own, k);
        SHOAL_UNROLL
        for (int r = slot; r < RowsOf<K>::slots; ++r) rows[r] = before_exchange<K::n>(rows[r], k, pivot);
      }
    }
  } else if constexpr (K::pivoting) {
    SHOAL_UNROLL
    for (int k = K::n - 1; k >= 0; --k) {
      const int pivot = pivots.load(k, 0);
      SHOAL_UNROLL
      for (int r = 0; r < RowsOf<K>::slots; ++r) {
        if (r >= k / K::lanes) rows[r] = before_exchange<K::n>(rows[r], k, pivot);
      }
    }
  }
  return rows;
}

// Counted from 1, or 0 if all are valid.
template <class K, class Pivots>
SHOAL_DEVICE int first_invalid_pivot([[maybe_unused]] const Pivots& pivots) {
  using Held = RowsOf<K>;
  if constexpr (K::pivoting) {
    return Held::first_where(
        [&](int r) { return !is_valid_pivot(pivots.load(Held::row(r), 0), Held::row(r), K::n); });
  } else {
    return 0;
  }
}

}  // namespace shoal::device
