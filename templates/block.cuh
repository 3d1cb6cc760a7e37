// A thread block's share of the batch: consecutive systems, one for each team.
//
// In the last block some teams have no system. They still compute, since their warp's shuffles and the
// block's barriers need them, but nothing that they make reaches global memory.
#pragma once

#include "arguments.cuh"
#include "layout.cuh"
#include "team.cuh"

namespace shoal::device {

template <class K>
struct Block {
  static constexpr int systems = Team<K::lanes>::fills_warp
                                     ? K::threads / K::lanes
                                     : K::threads / warp_lanes * Team<K::lanes>::in_a_warp;

  SHOAL_DEVICE explicit Block(const Arguments& arguments) : team(Team<K::lanes>::index()) {
    move_to(arguments.first + static_cast<Index>(block_index()) * systems, arguments.end);
  }

  // Goes on to more systems of a shared matrix, if there are any.
  SHOAL_DEVICE bool next(const Arguments& arguments) {
    if constexpr (shares_matrix<K>) {
      const Index start = first + static_cast<Index>(block_count()) * systems;
      if (start >= arguments.end) return false;
      move_to(start, arguments.end);
      barrier();
    }
    return shares_matrix<K>;
  }

  SHOAL_DEVICE bool live() const { return team < count; }
  // The team's, or for a team with none, the block's last.
  SHOAL_DEVICE Index own_system() const { return first + (live() ? team : count - 1); }

  // Orders the teams' use of shared memory against the block's copies.
  static SHOAL_DEVICE void barrier() {
    if constexpr (K::any_staged) block_barrier();
  }

  // Ends every Access::fetch so far.
  static SHOAL_DEVICE void await() {
    if constexpr (K::any_staged) await_copies();
    barrier();
  }

  Index first = 0;
  int count = 0;
  int team;

 private:
  SHOAL_DEVICE void move_to(Index start, Index end) {
    first = start;
    count = end - first < systems ? static_cast<int>(end - first) : systems;
  }
};

}  // namespace shoal::device
