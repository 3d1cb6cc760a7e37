// Rows across lanes, with the interface of rows.cuh. Moving a row between lanes would double the shuffles,
// so rows stay where they were loaded and an exchange only changes their positions.
//
// With LapackOrder the pivot is LAPACK's. Without, it is any entry that matches the largest in its leading
// 15 bits, and a row has no position (it is below all) until it becomes a pivot.
#pragma once

#include "rows.cuh"

namespace shoal::device {

template <int N, class Members, bool LapackOrder>
class LabelledRows : private FixedRows<N, Members> {
  using Loaded = FixedRows<N, Members>;
  using Loaded::number;

 public:
  using Team = Members;
  using Loaded::holds;
  using Loaded::n;
  using Loaded::origin;
  static constexpr int slots = Loaded::slots;

  SHOAL_DEVICE LabelledRows() {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) position_[r] = !holds(r) ? -1 : LapackOrder ? number(r) : N + number(r);
  }

  SHOAL_DEVICE int position(int r) const { return position_[r]; }
  SHOAL_DEVICE int exchanged_with(int r) const { return exchanged_with_[r]; }

  SHOAL_DEVICE bool at(int r, int k) const { return position_[r] == k; }
  SHOAL_DEVICE bool below(int r, int k) const { return position_[r] > k; }
  SHOAL_DEVICE bool above(int r, int k) const { return position_[r] < k; }
  static SHOAL_DEVICE bool may_be_below(int /*r*/, int k) { return k < N - 1; }

  template <class T>
  SHOAL_DEVICE T share(int k, const Column<T, slots>& column) const {
    T mine = column[0];
    SHOAL_UNROLL
    for (int r = 1; r < slots; ++r) mine = pick(at(r, k), column[r], mine);
    return Team::broadcast(mine, static_cast<int>(pivot_rows_[k / 4] >> (k % 4 * 8) & row_mask));
  }

  template <class T, int Columns>
  SHOAL_DEVICE void exchange(int k, Column<T, slots> (&a)[Columns]) {
    const int pivot = find_pivot(k, a[k]);
    pivot_rows_[k / 4] |= static_cast<unsigned>(pivot) << (k % 4 * 8);
    if constexpr (LapackOrder) {
      int vacated = position_[0];
      SHOAL_UNROLL
      for (int r = 1; r < slots; ++r) vacated = pick(number(r) == pivot, position_[r], vacated);
      vacated = Team::broadcast(vacated, pivot);
      SHOAL_UNROLL
      for (int r = 0; r < slots; ++r) {
        position_[r] = pick(at(r, k), vacated, position_[r]);
        exchanged_with_[r] = pick(number(r) == pivot, vacated, exchanged_with_[r]);
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) position_[r] = pick(number(r) == pivot, k, position_[r]);
  }

 private:
  static constexpr unsigned row_mask = 31;
  static_assert(slots * Team::lanes <= row_mask + 1);

  // One 32-bit maximum finds the pivot, as the row's number rides in the low bits of its magnitude. The
  // exact search settles what those bits cannot: near-ties, or a column too small to have leading bits.
  template <class T>
  SHOAL_DEVICE int find_pivot(int k, const Column<T, slots>& column) const {
    Column<Rank, slots> ranks;
    Column<unsigned, slots> keys;
    unsigned best = 0;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      ranks[r] = rank_of(column[r]);
      keys[r] = below(r, k - 1) ? sign_bit | (ranks[r].high & ~row_mask) | number(r) : 0;
      best = keys[r] > best ? keys[r] : best;
    }
    best = Team::max(best);
    int pivot = static_cast<int>(best & row_mask);
    if (k == N - 1) return pivot;

    bool unsure = !LapackOrder && best < (sign_bit | Format<RealOf<T>>::exponent_unit);
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) unsure |= LapackOrder && keys[r] != best && keys[r] >= (best & ~row_mask);
    if (Team::must_detour(unsure)) {
      const int exact = exact_pivot(k, ranks, position_);
      // A system's result must not depend on its neighbours.
      if (LapackOrder || unsure) pivot = exact;
    }
    return pivot;
  }

  static SHOAL_RARE int exact_pivot(int k, Column<Rank, slots> ranks, Column<int, slots> positions) {
    Rank mine{0, 0};
    unsigned earliest = 0;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const unsigned order = (2 * N - positions[r]) * (row_mask + 1) + number(r);
      if (positions[r] >= k && (ranks[r] > mine || (!(mine > ranks[r]) && order > earliest))) {
        mine = ranks[r];
        earliest = order;
      }
    }
    const bool high_leads = Team::max(mine.high) == mine.high;
    const bool low_leads = Team::max(high_leads ? mine.low : 0) == mine.low;
    return static_cast<int>(Team::max(high_leads && low_leads ? earliest : 0) & row_mask);
  }

  Column<int, slots> position_;
  Column<int, slots> exchanged_with_{};
  unsigned pivot_rows_[(N + 3) / 4] = {};  // a byte for each position: the number of the row that has it
};

}  // namespace shoal::device
