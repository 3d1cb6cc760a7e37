// Rows across lanes, with the interface of rows.cuh. Moving a row between lanes would double the shuffles,
// so rows stay where they were loaded and an exchange only changes their labels.
//
// A row that has been a pivot is labelled with its position. Any other has the top bit set, which puts it
// below every position, then its place among the waiting rows, then its lane. A pivot search is one 32-bit
// maximum, with the label riding in the top and bottom bits of the magnitude.
//
// With LapackOrder the place is the row's position and the pivot is LAPACK's. Without, the place is its slot,
// and the pivot is any entry that matches the largest in its leading 15 bits.
#pragma once

#include "rows.cuh"

namespace shoal::device {

template <int N, class Members, bool LapackOrder>
class LabelledRows : private FixedRows<N, Members> {
  using Loaded = FixedRows<N, Members>;

 public:
  using Team = Members;
  using Loaded::holds;
  using Loaded::n;
  using Loaded::origin;
  static constexpr int slots = Loaded::slots;

  SHOAL_DEVICE LabelledRows() {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) labels_[r] = holds(r) ? waiting(LapackOrder ? Loaded::number(r) : r) : N;
  }

  // Known once the row has been a pivot.
  SHOAL_DEVICE int position(int r) const { return static_cast<int>(labels_[r]); }
  SHOAL_DEVICE int exchanged_with(int r) const { return place(exchanged_with_[r]); }

  SHOAL_DEVICE bool at(int r, unsigned k) const { return labels_[r] == k; }
  SHOAL_DEVICE bool below(int r, unsigned k) const { return labels_[r] > k; }
  SHOAL_DEVICE bool above(int r, unsigned k) const { return labels_[r] < k; }
  static SHOAL_DEVICE bool may_be_below(int /*r*/, int k) { return k < N - 1; }

  template <class T>
  SHOAL_DEVICE T share(int k, const Column<T, slots>& column) const {
    T mine = column[0];
    SHOAL_UNROLL
    for (int r = 1; r < slots; ++r) mine = pick(at(r, k), column[r], mine);
    return Team::broadcast(mine,
                           owners_[k / owners_per_word] >> (k % owners_per_word * lane_bits) & lane_mask);
  }

  template <class T, int Columns>
  SHOAL_DEVICE void exchange(int k, Column<T, slots> (&a)[Columns]) {
    const unsigned pivot = find_pivot(k, a[k]);
    owners_[k / owners_per_word] |= (pivot & lane_mask) << (k % owners_per_word * lane_bits);
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const bool chosen = labels_[r] == pivot;
      if constexpr (LapackOrder) {
        labels_[r] = pick(labels_[r] == waiting(k), waiting(place(pivot)), labels_[r]);
        if (Loaded::at(r, k)) exchanged_with_[r] = pivot;
      }
      labels_[r] = pick(chosen, static_cast<unsigned>(k), labels_[r]);
    }
  }

 private:
  static constexpr int max_rows = 32;
  static_assert(slots * Team::lanes <= max_rows);
  static constexpr unsigned lane_mask = Team::lanes - 1;
  static constexpr int lane_bits =
      (lane_mask >= 16) + (lane_mask >= 8) + (lane_mask >= 4) + (lane_mask >= 2) + 1;
  static constexpr int owners_per_word = 32 / lane_bits;
  static constexpr unsigned low_mask = (LapackOrder ? max_rows * Team::lanes : max_rows) - 1;
  static constexpr unsigned label_mask = sign_bit | low_mask;

  static SHOAL_DEVICE unsigned waiting(int place) { return sign_bit | place << lane_bits | Team::lane(); }
  static SHOAL_DEVICE int place(unsigned label) { return static_cast<int>((label & low_mask) >> lane_bits); }

  // Returns the pivot's label. The exact search settles what the leading bits cannot: a near-tie, or a column
  // too small to have any.
  template <class T>
  SHOAL_DEVICE unsigned find_pivot(int k, const Column<T, slots>& column) const {
    Column<unsigned, slots> keys;
    unsigned best = 0;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      keys[r] = (rank_of(column[r]).high & ~label_mask) | labels_[r];
      best = larger(best, keys[r]);
    }
    best = Team::max(best);
    if (k == N - 1) return best & label_mask;

    unsigned gap = ~0U;  // to the runner-up, less one; the winner's own wraps round
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) gap = smaller(gap, best - 1 - keys[r]);
    const bool unsure = LapackOrder ? gap < low_mask : best < (sign_bit | Format<RealOf<T>>::exponent_unit);
    if (Team::must_detour(unsure)) {
      const unsigned exact = exact_pivot(column, labels_);
      // A system's result must not depend on its neighbours.
      if (LapackOrder || unsure) best = exact;
    }
    return best & label_mask;
  }

  template <class T>
  static SHOAL_RARE unsigned exact_pivot(Column<T, slots> column, Column<unsigned, slots> labels) {
    Rank mine{0, 0};
    unsigned earliest = ~0U;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const Rank rank = rank_of(column[r]);
      if (labels[r] >= sign_bit && (rank > mine || (!(mine > rank) && labels[r] < earliest))) {
        mine = rank;
        earliest = labels[r];
      }
    }
    const bool high_leads = Team::max(mine.high) == mine.high;
    const bool low_leads = Team::max(high_leads ? mine.low : 0) == mine.low;
    return ~Team::max(high_leads && low_leads ? ~earliest : 0);
  }

  Column<unsigned, slots> labels_;
  Column<unsigned, slots> exchanged_with_{};
  unsigned owners_[(N + owners_per_word - 1) / owners_per_word] = {};  // the lane that has each position
};

}  // namespace shoal::device
