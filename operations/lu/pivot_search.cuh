// The pivot search across lanes.
//
// A row that has not yet been a pivot has a label: the top bit and its place in the team. Any other has 0.
// The search is then one 32-bit maximum, with the label riding in the top and bottom bits of the magnitude.
// What those leading bits cannot settle is left to a rare, exact search:
//   - a pivot too small or too large for reciprocal_in_range, zero and NaN included;
//   - a near-tie, if the pivots are stored and so must be LAPACK's. Otherwise any of the near-equals serves.
#pragma once

#include "lu/system.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

constexpr unsigned row_mask = 31;
constexpr unsigned label_mask = sign_bit | row_mask;

// The row that step k took for its pivot.
template <class K>
SHOAL_DEVICE unsigned char& taken(Place<K> team, int k) {
  return *tile_entry<typename K::Marks, unsigned char>(team, k, 0);
}

// Where LAPACK's exchanges would have left a row that the first k steps did not take.
template <class K>
SHOAL_DEVICE int position_after(Place<K> team, int k, int row) {
  while (row < k) row = taken<K>(team, row);
  return row;
}

// The entry of the row with a label, for every member.
template <class K, class T, int Slots>
SHOAL_DEVICE T share_labelled(unsigned label, const Column<T, Slots>& column) {
  auto mine = column[0];
  SHOAL_UNROLL
  for (unsigned r = 1; r < Slots; ++r) mine = pick((label & row_mask) / K::lanes == r, column[r], mine);
  return Team<K::lanes>::broadcast(mine,
                                   static_cast<int>(Team<K::lanes>::fills_warp ? label : label & row_mask));
}

template <class K, int Slots>
struct Pivot {
  unsigned label;
  Column<typename K::Element, Slots> column;
};

// Also divides the column by its pivot, with every care, which leaves the quick division a pivot of 1.
// A team that only came along with its warp gets back what it gave: no result may depend on a neighbour.
template <class K, int Slots>
SHOAL_RARE Pivot<K, Slots> exact_pivot(Pivot<K, Slots> guess, bool unsure, Column<unsigned, Slots> labels,
                                       Column<int, Slots> rows, Place<K> team, int k) {
  using Members = Team<K::lanes>;
  Members::barrier();
  Rank mine{0, 0};
  unsigned earliness = 0;
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    if (labels[r] == 0) continue;
    const Rank rank = rank_of(guess.column[r]);
    const unsigned early = labels[r] | (row_mask - position_after<K>(team, k, rows[r])) * (row_mask + 1);
    if (rank > mine || (!(mine > rank) && early > earliness)) {
      mine = rank;
      earliness = early;
    }
  }
  const bool high_leads = Members::max(mine.high) == mine.high;
  const bool low_leads = Members::max(high_leads ? mine.low : 0) == mine.low;
  Pivot<K, Slots> exact{Members::max(high_leads && low_leads ? earliness : 0) & label_mask, {}};

  const auto divisor = pivot_divisor(share_labelled<K>(exact.label, guess.column));
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    exact.column[r] = labels[r] == exact.label ? one<typename K::Element>() : guess.column[r] / divisor;
  }
  return Members::max(unsure) != 0 ? exact : guess;
}

// The pivot of step k. The column comes back scaled, if need be, so that its pivot is in range.
template <class K, int Slots>
SHOAL_DEVICE Pivot<K, Slots> find_pivot(const Column<typename K::Element, Slots>& column,
                                        const Column<unsigned, Slots>& labels, const Column<int, Slots>& rows,
                                        Place<K> team, int k) {
  Column<unsigned, Slots> keys;
  unsigned best = 0;
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    keys[r] = (rank_of(column[r]).high & ~label_mask) | labels[r];
    best = larger(best, keys[r]);
  }
  best = Team<K::lanes>::max(best);

  bool unsure = !in_reciprocal_range<typename K::Element>(best - sign_bit);
  if constexpr (K::writes_factors) {
    unsigned gap = ~0U;  // to the runner-up, less one; the winner's own wraps round
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) gap = smaller(gap, best - 1 - keys[r]);
    unsure |= gap < row_mask;
  }
  Pivot<K, Slots> pivot{best & label_mask, column};
  if (Team<K::lanes>::must_detour(unsure)) pivot = exact_pivot<K>(pivot, unsure, labels, rows, team, k);
  return pivot;
}

}  // namespace shoal::device
