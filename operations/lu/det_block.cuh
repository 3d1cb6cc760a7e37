// det by a block, with the contract of lu/det.cuh.
#pragma once

#include "lu/block.cuh"
#include "lu/determinant.cuh"
#include "lu/origins_block.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void det_block(const Arguments& arguments) {
  using T = typename K::Element;
  const Block<K> block;
  with_factors(block, arguments, [&](const auto& factors, int info) {
    report_info(block, arguments, info);
    int* const origins = origins_in(block);
    note_origins(block, origins);
    Block<K>::barrier();
    if (block.warp != 0) return;
    Unbounded<T> share(one<T>());
    int pairs = 0;
    for (int i = block.lane; i < K::n; i += warp_lanes) {
      share = share * Unbounded<T>(factors.load(i, i));
      for (int k = 0; k < i; ++k) pairs += origins[k] > origins[i];
    }
    const Unbounded<T> product = determinant_from<Warp>(share, pairs);
    if (block.lane == 0) report_determinant<K>(arguments, own_number<K>(arguments), product, info);
  });
}

}  // namespace shoal::device
