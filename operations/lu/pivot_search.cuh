// The search for a pivot among the rows that some Members hold, Slots in each.
//
// Each row has a label: a number up to Mask, and the top bit unless the row is finished. The search is then
// one 32-bit maximum, with the label riding in the top and bottom bits of the magnitude. What those leading
// bits cannot settle is left to a rare, exact search:
//   - a pivot too small or too large for reciprocal_in_range, zero and NaN included;
//   - a near-tie, if the pivots are stored and so must be LAPACK's. Otherwise any of the near-equals serves.
#pragma once

#include "base/division.cuh"
#include "base/team.cuh"

namespace shoal::device {

struct Guess {
  unsigned label;
  bool unsure;  // if it holds in any member, the exact search must decide
};

// Each member looks through its own rows when it is made, and they compare what they found in guess().
template <class Members, unsigned Mask, class T, int Slots>
class QuickSearch {
 public:
  SHOAL_DEVICE QuickSearch(const Column<T, Slots>& entries, const Column<unsigned, Slots>& labels)
      : own_best_(entries[0]) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      keys_[r] = (rank_of(entries[r]).high & ~(sign_bit | Mask)) | labels[r];
      if (r > 0) own_best_ = pick(keys_[r] > own_key_, entries[r], own_best_);
      own_key_ = larger(own_key_, keys_[r]);
    }
  }

  SHOAL_DEVICE T own_best() const { return own_best_; }

  template <bool SettlesTies>
  SHOAL_DEVICE Guess guess() const {
    const unsigned best = Members::max(own_key_);
    bool unsure = !in_reciprocal_range<T>(best - sign_bit);
    if constexpr (SettlesTies) {
      unsigned gap = ~0U;  // to the runner-up, less one; the winner's own wraps round
      SHOAL_UNROLL
      for (int r = 0; r < Slots; ++r) gap = smaller(gap, best - 1 - keys_[r]);
      unsure |= gap < Mask;
    }
    return {best & (sign_bit | Mask), unsure};
  }

 private:
  Column<unsigned, Slots> keys_;
  unsigned own_key_ = 0;
  T own_best_;
};

// Returns the pivot's label. Here a finished row's must be 0, which is also the answer if all are finished.
// Of equals, the row with the least position_of(slot) wins, which is at most Last.
template <class Members, unsigned Mask, unsigned Last, class T, int Slots, class PositionOf>
SHOAL_DEVICE unsigned exact_search(const Column<T, Slots>& entries, const Column<unsigned, Slots>& labels,
                                   PositionOf position_of) {
  Rank best{0, 0};
  unsigned earliness = 0;
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    if (labels[r] == 0) continue;
    const Rank rank = rank_of(entries[r]);
    const unsigned early = labels[r] | (Last - position_of(r)) * (Mask + 1);
    if (rank > best || (!(best > rank) && early > earliness)) {
      best = rank;
      earliness = early;
    }
  }
  const bool high_leads = Members::max(best.high) == best.high;
  const bool low_leads = Members::max(high_leads ? best.low : 0) == best.low;
  return Members::max(high_leads && low_leads ? earliness : 0) & (sign_bit | Mask);
}

}  // namespace shoal::device
