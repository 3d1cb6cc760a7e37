// A thread block's share of the batch: consecutive systems, one for each team.
//
// In the last block some teams have no system, and a mask may take away any team's. They still compute, since
// their warp's shuffles and the block's barriers need them, but nothing that they make reaches global memory.
#pragma once

#include "operands/layout.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

template <class K>
struct Share {
  static constexpr int systems = Team<K::lanes>::fills_warp
                                     ? K::threads / K::lanes
                                     : K::threads / warp_lanes * Team<K::lanes>::in_a_warp;

  SHOAL_DEVICE explicit Share(const Arguments& arguments) : arguments_(&arguments) {
    if constexpr (K::embedded) {
      place = arguments.workspace.data;
      count = 1;
      wanted_ = arguments.end != 0;
    } else {
      place = team = Team<K::lanes>::index();
      move_to(arguments.first + static_cast<Index>(block_index()) * systems, arguments.end);
      wanted_ = wants(live() ? team : 0);
      if constexpr (K::masked && K::any_staged) all_wanted_ = count_wanted<K, systems>(arguments) == systems;
    }
  }

  // Goes on to more systems of a shared matrix, if there are any.
  SHOAL_DEVICE bool next(const Arguments& arguments) {
    if constexpr (K::shares_matrix) {
      const Index start = first + static_cast<Index>(block_count()) * systems;
      if (start >= arguments.end) return false;
      move_to(start, arguments.end);
      barrier();
    }
    return K::shares_matrix;
  }

  SHOAL_DEVICE bool live() const { return team < count && wanted_; }
  SHOAL_DEVICE bool full() const { return count == systems && all_wanted_; }
  // Whether the mask leaves in one of the block's first `count` systems.
  SHOAL_DEVICE bool wants(int k) const { return is_wanted<K>(*arguments_, first + k); }

  // The team's, or for a team past the batch's end, the block's last.
  SHOAL_DEVICE Index own_system() const { return first + (team < count ? team : count - 1); }
  // The caller's number for a live team's system.
  SHOAL_DEVICE Index number() const { return callers_number<K>(*arguments_, first + team); }
  SHOAL_DEVICE const Arguments& arguments() const { return *arguments_; }

  // The grid's slices share out many right-hand sides.
  static SHOAL_DEVICE int slice() { return K::embedded ? 0 : slice_index(); }
  static SHOAL_DEVICE int slices() { return K::embedded ? 1 : slice_count(); }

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
  int team = 0;
  Place<K> place;

 private:
  SHOAL_DEVICE void move_to(Index start, Index end) {
    first = start;
    count = end - first < systems ? static_cast<int>(end - first) : systems;
  }

  const Arguments* arguments_;
  bool wanted_ = true;
  bool all_wanted_ = true;
};

}  // namespace shoal::device
