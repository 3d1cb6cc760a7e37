// In a block kernel the team is the whole block, and works on one system a panel of K::panel_width columns at
// a time.
#pragma once

#include "base/team.cuh"

namespace shoal::device {

using Warp = Team<warp_lanes>;

template <class Region, class T>
SHOAL_DEVICE T& region_in(unsigned char* shared) {
  static_assert(sizeof(T) <= Region::bytes && Region::offset % alignof(T) == 0,
                "the type must fit its region");
  return *reinterpret_cast<T*>(shared + Region::offset);
}

// A thread's place in the block.
template <class K>
struct Block {
  static constexpr int warps = K::threads / warp_lanes;

  SHOAL_DEVICE Block() : Block(0) {}
  // Its shared memory starts at `offset`.
  // The shuffle tells the compiler that a warp's lanes agree, so that it can keep one copy for them all.
  SHOAL_DEVICE explicit Block(int offset)
      : lane(Warp::lane()),
        warp(warps == 1 ? 0 : Warp::broadcast(rotated_warp_index(warps), 0)),
        thread(warp * warp_lanes + lane),
        shared(shared_memory_in_register(offset)) {}

  static SHOAL_DEVICE void barrier() {
    if constexpr (warps == 1) {
      warp_barrier();
    } else {
      block_barrier();
    }
  }

  // A number from each warp.
  using Votes = unsigned short[warps];

  // The largest of the threads' numbers, for every thread. Is a barrier too, if there are several warps.
  SHOAL_DEVICE unsigned max(unsigned number, [[maybe_unused]] Votes& votes) const {
    number = Warp::max(number);
    if constexpr (warps > 1) {
      if (lane == 0) votes[warp] = static_cast<unsigned short>(number);
      barrier();
      number = Warp::max(votes[lane % warps]);
    }
    return number;
  }

  // LAPACK's info, for every thread: the first k, counted from 1, for which at_fault(k) holds. Each k is
  // given to one thread, or with a Width of 32 to one warp.
  template <int Width = 1, class AtFault>
  SHOAL_DEVICE int first_where(Votes& votes, AtFault at_fault) const {
    unsigned from_end = 0;
    SHOAL_UNROLL_BY(1)
    for (int k = Width == 1 ? thread : warp; k < K::n && from_end == 0; k += K::threads / Width) {
      if (at_fault(k)) from_end = K::n - k;
    }
    from_end = max(from_end, votes);
    return from_end == 0 ? 0 : K::n + 1 - static_cast<int>(from_end);
  }

  // A part of shared memory that the generator has laid out (generator/block/regions.hpp), as a T.
  template <class Region, class T>
  SHOAL_DEVICE T& region() const {
    return region_in<Region, T>(shared);
  }

  int lane;
  int warp;
  int thread;
  unsigned char* shared;
};

// The first column of the last panel, which alone may be narrower than the others.
template <class K>
constexpr int last_panel = (K::n - 1) / K::panel_width* K::panel_width;

// Whether the panel that starts at k has a column m. For a constant m, most of this folds away.
template <class K>
SHOAL_DEVICE bool in_panel(int k, int m) {
  return m < K::n - last_panel<K> || k < last_panel<K>;
}

}  // namespace shoal::device
