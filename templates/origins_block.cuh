// The row of A that each row of stored factors came from, for a block.
#pragma once

#include "block_sides.cuh"
#include "pivots.cuh"

namespace shoal::device {

// Follows each row back through the exchanges. Those after its own cannot have moved it.
template <class K>
SHOAL_DEVICE void find_origins(const Crew<K>& crew, const Arguments& arguments, int* origins) {
  for (int i = crew.thread; i < K::n; i += K::threads) {
    int row = i;
    if constexpr (K::pivoting) {
      const OwnPivots<K> pivots(arguments);
      SHOAL_UNROLL_BY(8)
      for (int k = smaller(i | (warp_lanes - 1), K::n - 1); k >= 0; --k)
        row = before_exchange<K::n>(row, k, pivots.load(k));
    }
    origins[i] = row;
  }
}

}  // namespace shoal::device
