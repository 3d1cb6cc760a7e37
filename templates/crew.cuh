// In a block kernel the team is the whole block, and works on one system a panel of K::rank columns at a
// time.
#pragma once

#include "team.cuh"

namespace shoal::device {

using Warp = Team<warp_lanes>;

// A thread's place in the block.
template <class K>
struct Crew {
  static constexpr int warps = K::threads / warp_lanes;

  // The shuffle tells the compiler that a warp's lanes agree, so that it can keep one copy for them all.
  SHOAL_DEVICE Crew()
      : lane(Warp::lane()),
        warp(warps == 1 ? 0 : Warp::broadcast(rotated_warp_index(warps), 0)),
        thread(warp * warp_lanes + lane),
        shared(shared_memory_in_register()) {}

  static SHOAL_DEVICE void barrier() {
    if constexpr (warps == 1) {
      warp_barrier();
    } else {
      block_barrier();
    }
  }

  // Whatever the block keeps in shared memory beside its tile.
  template <class Notes>
  SHOAL_DEVICE Notes& notes() const {
    static_assert(sizeof(Notes) <= K::notes_bytes);
    return *reinterpret_cast<Notes*>(shared + K::notes_offset);
  }

  int lane;
  int warp;
  int thread;
  unsigned char* shared;
};

// The first column of the last panel, which alone may be narrower than the others.
template <class K>
constexpr int last_panel = (K::n - 1) / K::rank* K::rank;

// Whether the panel that starts at k has a column m. For a constant m, most of this folds away.
template <class K>
SHOAL_DEVICE bool in_panel(int k, int m) {
  return m < K::n - last_panel<K> || k < last_panel<K>;
}

}  // namespace shoal::device
