// det by a block, with the contract of det.cuh.
#pragma once

#include "determinant.cuh"
#include "lu_block.cuh"

namespace shoal::device {

template <class K>
struct DetNotes {
  LuNotes<K> lu;
  int origins[K::n];
};

template <class K>
SHOAL_DEVICE void det_block(const Arguments& arguments) {
  using T = typename K::Element;
  const Crew<K> crew;
  with_factors(crew, arguments, [&](const auto& factors, int info) {
    report_info(crew, arguments, info);
    int* const origins = crew.template notes<DetNotes<K>>().origins;
    note_origins(crew, origins);
    Crew<K>::barrier();
    if (crew.warp != 0) return;
    Unbounded<T> share(one<T>());
    int pairs = 0;
    for (int i = crew.lane; i < K::n; i += warp_lanes) {
      share = share * Unbounded<T>(factors.load(i, i));
      for (int k = 0; k < i; ++k) pairs += origins[k] > origins[i];
    }
    const Unbounded<T> product = determinant_from<Warp>(share, pairs);
    if (crew.lane == 0) report_determinant<K>(arguments, own_number<K>(arguments), product, info);
  });
}

}  // namespace shoal::device
