// LU with partial pivoting across the lanes of a team, right-looking.
//
// Moving a row between lanes would double the shuffles, so rows stay where they were loaded. A finished row
// goes on through the updates with a multiplier of zero. Each finished column leaves for the team's tile of
// shared memory, K::Work, from which the factors are read back at the end in their pivoted order.
//
// Fully unrolled, the code outgrows the instruction cache and takes seconds to compile. So each update also
// shifts the columns one register to the left: every step then finds its column in a[0], and a loop can run
// K::steps_per_loop steps on the same instructions, at the price of updating a few stale columns.
#pragma once

#include "pivot_search.cuh"
#include "tile.cuh"

namespace shoal::device {

template <class K, int Carried>
class LaneLu {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  static constexpr int n = K::n;
  static constexpr int slots = Held::slots;
  static_assert(slots * K::lanes <= row_mask + 1);

 public:
  SHOAL_DEVICE LaneLu(System<K, Carried>& system, int team) : system_(system), team_(team) {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) labels_[r] = Held::holds(r) ? sign_bit | Held::number(r) : 0;
  }

  SHOAL_DEVICE void factor() {
    // The tile may be the one that the team has just read A from.
    Held::Team::barrier();
    SHOAL_UNROLL
    for (int first = 0; first < n - 1; first += K::steps_per_loop) {
      SHOAL_UNROLL_BY(1)
      for (int k = first; k < smaller(first + K::steps_per_loop, n - 1); ++k) step(k, n - first);
    }
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      if (labels_[r] != 0) taken<K>(team_, n - 1) = Held::number(r);
      if (!Held::holds(r)) continue;
      work(Held::number(r), n - 1) = system_.a[0][r];
      SHOAL_UNROLL
      for (int j = n; j < n + Carried; ++j) work(Held::number(r), j) = system_.a[j][r];
    }
    Held::Team::barrier();
    read_back();
  }

 private:
  // Only the first `width` columns are still to be finished.
  SHOAL_DEVICE void step(int k, int width) {
    auto& a = system_.a;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      if (Held::holds(r)) work(Held::number(r), k) = a[0][r];
    }
    const Pivot<K> pivot = find_pivot<K>(a[0], labels_, team_, k);
    if (Held::Team::lane() == 0) taken<K>(team_, k) = static_cast<unsigned char>(pivot.label);

    const T reciprocal = reciprocal_in_range(share_labelled<K>(pivot.label, pivot.column));
    Entries<K> l;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const bool waiting = labels_[r] != 0 && labels_[r] != pivot.label;
      labels_[r] = waiting ? labels_[r] : 0;
      l[r] = pick(waiting, pivot.column[r] * reciprocal, T{});
      if (System<K, Carried>::keeps_l && waiting) work(Held::number(r), k) = l[r];
    }
    SHOAL_UNROLL
    for (int j = 1; j < n; ++j) {
      if (j < width) a[j - 1] = eliminate(a[j], l, pivot.label);
    }
    SHOAL_UNROLL
    for (int j = n; j < n + Carried; ++j) a[j] = eliminate(a[j], l, pivot.label);
  }

  static SHOAL_DEVICE Entries<K> eliminate(Entries<K> column, const Entries<K>& l, unsigned pivot) {
    const T u = share_labelled<K>(pivot, column);
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) column[r] = minus_product(column[r], l[r], u);
    return column;
  }

  SHOAL_DEVICE void read_back() {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const int origin = taken<K>(team_, Held::row(r));
      system_.origins[r] = origin;
      system_.diagonal[r] = work(origin, Held::row(r));
      if constexpr (K::writes_factors) system_.pivots[r] = position_after<K>(team_, Held::row(r), origin);
    }
    SHOAL_UNROLL
    for (int j = 0; j < n + Carried; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < slots; ++r) system_.a[j][r] = work(system_.origins[r], j);
    }
  }

  SHOAL_DEVICE T& work(int i, int j) const { return *tile_entry<typename K::Work, T>(team_, i, j); }

  System<K, Carried>& system_;
  int team_;
  Labels<K> labels_;
};

}  // namespace shoal::device
