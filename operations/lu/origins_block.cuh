// The row of A that each row of stored factors came from, for a block.
#pragma once

#include "block/rhs.cuh"
#include "lu/pivots.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE int* origins_in(const Block<K>& block) {
  return block.template region<typename K::Origins, int[K::n]>();
}

// Follows each row back through the exchanges. Those after its own cannot have moved it.
template <class K>
SHOAL_DEVICE void find_origins(const Block<K>& block, const Arguments& arguments, int* origins) {
  for (int i = block.thread; i < K::n; i += K::threads) {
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

// Counted from 1, or 0 if all are valid. Each warp finds it for itself.
template <class K>
SHOAL_DEVICE int first_invalid_pivot(const Block<K>& /*block*/, [[maybe_unused]] const Arguments& arguments) {
  if constexpr (K::pivoting) {
    using Held = Rows<K::n, Warp>;
    const OwnPivots<K> pivots(arguments);
    const int order = own_order<K>(arguments);
    return Held::first_where([&](int r) {
      const int k = Held::number(r);
      return k < order && !is_valid_pivot(pivots.load(k), k, order);
    });
  } else {
    return 0;
  }
}

}  // namespace shoal::device
