// The search for a pivot among the rows that one warp holds, Slots in each lane.
//
// Each row has a label: a number up to Mask, and the top bit unless the row is finished. As in
// lu/pivot_search.cuh, the label rides in the magnitude's bits through one 32-bit maximum, and a rare, exact
// search settles a pivot that is out of range or, if it must be LAPACK's, nearly tied.
#pragma once

#include "base/division.cuh"
#include "block/block.cuh"

namespace shoal::device {

template <class T, int Slots>
struct Contest {
  Column<T, Slots> entries;
  Column<unsigned, Slots> labels;
  Column<unsigned, Slots> positions;  // of equals, the least wins
};

// The divisor is right only in the winner's lane. Each lane works one out while the search is still running.
template <class T>
struct Winner {
  unsigned label;
  Divisor<T> divisor;
};

template <class T, int Slots>
SHOAL_RARE Winner<T> exact_winner(Contest<T, Slots> contest) {
  Rank best{0, 0};
  unsigned earliness = 0;
  unsigned label = 0;
  T entry{};
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    Rank rank = rank_of(contest.entries[r]);
    rank.high |= contest.labels[r] & sign_bit;
    const unsigned early = ~contest.positions[r];
    const bool better = rank > best || (!(best > rank) && early > earliness);
    entry = pick(better, contest.entries[r], entry);
    if (!better) continue;
    best = rank;
    earliness = early;
    label = contest.labels[r];
  }
  bool leads = Warp::max(best.high) == best.high;
  leads &= Warp::max(leads ? best.low : 0) == best.low;
  leads &= Warp::max(leads ? earliness : 0) == earliness;
  return {Warp::max(leads ? label : 0), pivot_divisor(entry)};
}

template <unsigned Mask, bool Exact, class T, int Slots>
SHOAL_DEVICE Winner<T> find_winner(const Contest<T, Slots>& contest) {
  Column<unsigned, Slots> keys;
  unsigned best = 0;
  T entry = contest.entries[0];
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) {
    keys[r] = (rank_of(contest.entries[r]).high & ~Mask) | contest.labels[r];
    if (r > 0) entry = pick(keys[r] > best, contest.entries[r], entry);
    best = larger(best, keys[r]);
  }
  Winner<T> winner{0, Divisor<T>::in_range(entry)};
  best = Warp::max(best);
  winner.label = best & (sign_bit | Mask);

  bool unsure = !in_reciprocal_range<T>(best - sign_bit);
  if constexpr (Exact) {
    unsigned gap = ~0U;  // to the runner-up, less one; the winner's own wraps round
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) gap = smaller(gap, best - 1 - keys[r]);
    unsure = warp_any(unsure || gap < Mask);
  }
  if (unsure) winner = exact_winner(contest);
  return winner;
}

}  // namespace shoal::device
