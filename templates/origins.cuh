// The row of A that each row of stored factors came from.
#pragma once

#include "pivots.cuh"
#include "rows.cuh"

namespace shoal::device {

// Follows each of this lane's rows back through the exchanges. Those after its own cannot have moved it.
template <class K, class Pivots>
SHOAL_DEVICE RowList<K> origins_from(const Pivots& pivots) {
  RowList<K> rows = RowsOf<K>::in_order();
  if constexpr (K::pivoting) {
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

}  // namespace shoal::device
