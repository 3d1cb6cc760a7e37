// LU with partial pivoting across the lanes of a team, right-looking.
//
// Moving a row between lanes would double the shuffles, so rows stay where they are. A finished row goes on
// through the updates with a multiplier of zero. Each finished column leaves for the team's tile of shared
// memory, K::Work, from which the factors are read back at the end in their pivoted order.
//
// With K::retires, whenever the unfinished rows would fit one slot fewer, all rows go to the tile and only
// those come back. Each slot that goes saves an update and a select in every column of every later step.
//
// Fully unrolled, the code outgrows the instruction cache and takes seconds to compile. So each update also
// shifts the columns one register to the left: every step then finds its column in a[0], and a loop can run
// K::steps_per_loop steps on the same instructions, at the price of updating a few stale columns.
#pragma once

#include "lu/team_pivot.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE typename K::Element& work(Place<K> team, int i, int j) {
  return *tile_entry<typename K::Work, typename K::Element>(team, i, j);
}

// The steps that a team takes while it has Slots rows in each lane.
template <class K, int Carried, int Slots>
class LaneLu {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  using Members = typename Held::Team;
  static constexpr int n = K::n;
  static constexpr bool is_first = Slots == Held::slots;
  static constexpr bool is_last = Slots == 1 || !K::retires;
  static constexpr int first_step = is_first ? 0 : n - Slots * K::lanes;
  static constexpr int end_step = is_last ? n - 1 : n - (Slots - 1) * K::lanes;
  static_assert(Slots * K::lanes <= row_mask + 1);

 public:
  SHOAL_DEVICE LaneLu(const Entries<K>* loaded, Place<K> team) : team_(team) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      rows_[r] = is_first ? Held::number(r) : taken<K>(team, first_step + Held::number(r));
      labels_[r] = holds(r) ? sign_bit | Held::number(r) : 0;
      SHOAL_UNROLL
      for (int j = first_step; j < n + Carried; ++j)
        a_[j < n ? j - first_step : j][r] = is_first ? loaded[j][r] : work<K>(team, rows_[r], j);
    }
    // The steps overwrite what the team has just read.
    Members::barrier();
  }

  // Takes these steps and all later ones.
  SHOAL_DEVICE void factor() {
    SHOAL_UNROLL
    for (int first = first_step; first < end_step; first += K::steps_per_loop) {
      SHOAL_UNROLL_BY(1)
      for (int k = first; k < smaller(first + K::steps_per_loop, end_step); ++k) step(k, n - first);
    }
    leave();
    if constexpr (!is_last) LaneLu<K, Carried, Slots - 1>(nullptr, team_).factor();
  }

 private:
  static SHOAL_DEVICE bool holds(int r) { return !is_first || Held::holds(r); }

  // Only the first `width` columns are still to be finished.
  SHOAL_DEVICE void step(int k, int width) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      if (holds(r)) work<K>(team_, rows_[r], k) = a_[0][r];
    }
    const Pivot<K, Slots> pivot = find_pivot<K>(a_[0], labels_, rows_, team_, k);
    if (is_first && Members::lane() == 0) taken<K>(team_, k) = static_cast<unsigned char>(pivot.label);

    const T reciprocal = reciprocal_in_range(share_labelled<K>(pivot.label, pivot.column));
    Column<T, Slots> l;
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      if (!is_first && labels_[r] == pivot.label) taken<K>(team_, k) = rows_[r];
      const bool waiting = labels_[r] != 0 && labels_[r] != pivot.label;
      labels_[r] = waiting ? labels_[r] : 0;
      l[r] = pick(waiting, pivot.column[r] * reciprocal, T{});
      if (System<K, Carried>::keeps_l && waiting) work<K>(team_, rows_[r], k) = l[r];
    }
    SHOAL_UNROLL
    for (int j = 1; j < n; ++j) {
      if (j < width) a_[j - 1] = eliminate(a_[j], l, pivot.label);
    }
    SHOAL_UNROLL
    for (int j = n; j < n + Carried; ++j) a_[j] = eliminate(a_[j], l, pivot.label);
  }

  static SHOAL_DEVICE Column<T, Slots> eliminate(Column<T, Slots> column, const Column<T, Slots>& l,
                                                 unsigned pivot) {
    const T u = share_labelled<K>(pivot, column);
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) column[r] = minus_product(column[r], l[r], u);
    return column;
  }

  // Puts the rest of every row in the tile, and lists the unfinished ones after those that were taken.
  SHOAL_DEVICE void leave() const {
    int listed = end_step;
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      int place = listed;
      if constexpr (!is_last) {
        const unsigned waiting = Members::votes(labels_[r] != 0);
        place += count_ones(waiting & ((1U << Members::lane()) - 1));
        listed += count_ones(waiting);
      }
      if (labels_[r] != 0) taken<K>(team_, place) = rows_[r];
      if (!holds(r)) continue;
      SHOAL_UNROLL
      for (int j = end_step; j < n + Carried; ++j)
        work<K>(team_, rows_[r], j) = a_[j < n ? j - end_step : j][r];
    }
    Members::barrier();
  }

  Place<K> team_;
  Column<int, Slots> rows_;
  Column<unsigned, Slots> labels_;
  Column<T, Slots> a_[n + Carried];
};

template <class K, int Carried>
SHOAL_DEVICE void factor_across_lanes(System<K, Carried>& system, Place<K> team) {
  using Held = RowsOf<K>;
  LaneLu<K, Carried, Held::slots>(system.a, team).factor();
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    const int origin = taken<K>(team, Held::row(r));
    system.origins[r] = origin;
    system.diagonal[r] = work<K>(team, origin, Held::row(r));
    if constexpr (K::writes_factors) system.pivots[r] = position_after<K>(team, Held::row(r), origin);
  }
  SHOAL_UNROLL
  for (int j = 0; j < K::n + Carried; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) system.a[j][r] = work<K>(team, system.origins[r], j);
  }
}

}  // namespace shoal::device
