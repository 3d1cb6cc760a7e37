// gesv by Gauss-Huard elimination, with LU behind its guard. A is only read.
//
// A block has K::systems systems, each with a team of its own. When they have all finished, the whole
// block solves each doubtful one again by LU, in the shared memory of them all. That gives its info too.
#pragma once

#include "lu/gesv_block.cuh"
#include "lu/huard.cuh"

namespace shoal::device {

// The system that the block is solving by LU.
template <class K>
SHOAL_DEVICE int place_of_turn() {
  return region_in<typename K::Huard::Turn, int>(shared_memory());
}

template <class K>
SHOAL_DEVICE void gesv_huard(const Arguments& arguments) {
  using H = typename K::Huard;
  constexpr int warps = K::systems * H::warps;
  auto& doubts = region_in<typename H::Doubts, int[warps]>(shared_memory());
  const auto is_doubted = [&](int place) {
    int any = 0;
    SHOAL_UNROLL
    for (int w = 0; w < H::warps; ++w) any |= doubts[place * H::warps + w];
    return any != 0;
  };
  {
    const int place = K::systems == 1 ? 0 : Warp::broadcast(place_of_team<K>(), 0);
    const int warp = H::warps == 1 ? 0 : Warp::broadcast(rotated_warp_index(H::warps), 0);
    const Index system = arguments.first + static_cast<Index>(block_index()) * K::systems + place;
    const bool wanted = is_wanted_at<K>(arguments, place);
    bool doubted = false;
    // A team that shares barriers with the others must attend them.
    if (wanted || H::together) {
      Huard<K> huard(arguments, shared_memory_in_register(place * H::team_bytes), warp);
      doubted = huard.solve() && wanted;
      if constexpr (H::warps > 1) {
        if (Warp::lane() == 0) doubts[place * H::warps + warp] = doubted ? 1 : 0;
        block_barrier();
        doubted = is_doubted(place);
      } else {
        warp_barrier();
      }
      if (wanted && !doubted) {
        huard.store();
        if (warp == 0 && Warp::lane() == 0) report(arguments, callers_number<K>(arguments, system), 0);
      }
    }
    if (K::systems == 1 && !doubted) return;
    if (H::warps == 1 && Warp::lane() == 0) doubts[place] = doubted ? 1 : 0;
  }
  block_barrier();
  if constexpr (K::systems == 1) {
    gesv_block<K>(arguments);
  } else {
    SHOAL_UNROLL_BY(1)
    for (int place = 0; place < K::systems; ++place) {
      if (!is_doubted(place)) continue;
      if (thread_index() == 0) region_in<typename H::Turn, int>(shared_memory()) = place;
      block_barrier();
      gesv_block<AtPlace<K, place_of_turn<K>>>(arguments);
      block_barrier();
    }
  }
}

}  // namespace shoal::device
