// The pivot among the rows of a panel that one warp holds, with labels as in lu/pivot_search.cuh.
#pragma once

#include "block/block.cuh"
#include "lu/pivot_search.cuh"

namespace shoal::device {

constexpr unsigned position_mask = 511;

template <class T, int Slots>
struct Contest {
  Column<T, Slots> entries;
  Column<unsigned, Slots> labels;
  Column<unsigned, Slots> positions;  // in their low bits; of equals, the least wins
};

// The divisor is right only in the winner's lane. Each lane works one out while the search is still running.
template <class T>
struct Winner {
  unsigned label;
  Divisor<T> divisor;
};

template <unsigned Mask, class T, int Slots>
SHOAL_RARE Winner<T> exact_winner(Contest<T, Slots> contest) {
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) contest.labels[r] = contest.labels[r] < sign_bit ? 0 : contest.labels[r];
  const unsigned label = exact_search<Warp, Mask, position_mask>(
      contest.entries, contest.labels, [&](int r) { return contest.positions[r] & position_mask; });
  T entry = contest.entries[0];
  bool has_it = false;
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    entry = pick(contest.labels[r] == label, contest.entries[r], entry);
    has_it |= contest.labels[r] == label;
  }
  // All lanes divide by the same number. A division branches near the ends of the range, and ptxas lets lanes
  // that part at the end of a function stay apart, though the caller's barriers then assume that they have
  // met.
  const unsigned holders = warp_votes(has_it);
  return {label, pivot_divisor(Warp::broadcast(entry, count_ones(~holders & (holders - 1))))};
}

template <unsigned Mask, bool SettlesTies, class T, int Slots>
SHOAL_DEVICE Winner<T> find_winner(const Contest<T, Slots>& contest) {
  const QuickSearch<Warp, Mask, T, Slots> search(contest.entries, contest.labels);
  Winner<T> winner{0, Divisor<T>::in_range(search.own_best())};
  const Guess guess = search.template guess<SettlesTies>();
  winner.label = guess.label;
  // Only a near-tie can be known to some lanes alone.
  if (SettlesTies ? warp_any(guess.unsure) : guess.unsure) winner = exact_winner<Mask>(contest);
  return winner;
}

}  // namespace shoal::device
