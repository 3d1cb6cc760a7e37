// The pivot of a team's step. A row's label (lu/pivot_search.cuh) has its place in the team, and is 0 once
// the row has been a pivot.
#pragma once

#include "lu/pivot_search.cuh"
#include "lu/system.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

constexpr unsigned row_mask = 31;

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
  const auto position = [&](int r) { return position_after<K>(team, k, rows[r]); };
  Pivot<K, Slots> exact{exact_search<Members, row_mask, row_mask>(guess.column, labels, position), {}};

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
  using Members = Team<K::lanes>;
  const QuickSearch<Members, row_mask, typename K::Element, Slots> search(column, labels);
  const Guess guess = search.template guess<K::writes_factors>();
  Pivot<K, Slots> pivot{guess.label, column};
  if (Members::must_detour(guess.unsure)) pivot = exact_pivot<K>(pivot, guess.unsure, labels, rows, team, k);
  return pivot;
}

}  // namespace shoal::device
