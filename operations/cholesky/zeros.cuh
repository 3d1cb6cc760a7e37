#pragma once

#include "block/own_matrix.cuh"

namespace shoal::device {

// With K::zeros, a block writes them above the diagonal of its kept factor, where it reads nothing. Each warp
// takes lines that are contiguous in memory.
template <class K>
SHOAL_DEVICE void clear_upper(const Block<K>& block, const Arguments& arguments) {
  if constexpr (K::zeros) {
    constexpr bool by_rows = InMemory<K, typename K::A>::by_rows;
    const auto factor = own_factors<K>(arguments);
    SHOAL_UNROLL_BY(1)
    for (int line = block.warp; line < K::n; line += Block<K>::warps) {
      for (int e = (by_rows ? line + 1 : 0) + block.lane; e < (by_rows ? K::n : line); e += warp_lanes)
        factor.store(by_rows ? line : e, by_rows ? e : line, typename K::Element{});
    }
  }
}

}  // namespace shoal::device
