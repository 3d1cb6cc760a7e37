// A thread block's share of the batch: K::threads / K::lanes consecutive systems, one for each team.
//
// In the last block some teams have no system. They still compute, since their warp's shuffles and the
// block's barriers need them, but nothing that they make reaches global memory.
#pragma once

#include "arguments.cuh"
#include "intrinsics.cuh"

namespace shoal::device {

template <class K>
struct Block {
  static constexpr int systems = K::threads / K::lanes;

  SHOAL_DEVICE explicit Block(const Arguments& arguments)
      : first(arguments.first + static_cast<Index>(block_index()) * systems),
        count(arguments.end - first < systems ? static_cast<int>(arguments.end - first) : systems),
        team(static_cast<int>(static_cast<unsigned>(thread_index()) / K::lanes)) {}

  SHOAL_DEVICE bool live() const { return team < count; }

  // Orders the teams' use of shared memory against the block's copies.
  static SHOAL_DEVICE void barrier() {
    if constexpr (K::any_staged) block_barrier();
  }

  // Ends every Access::fetch so far.
  static SHOAL_DEVICE void await() {
    if constexpr (K::any_staged) await_copies();
    barrier();
  }

  Index first;
  int count;
  int team;
};

}  // namespace shoal::device
