// Finds the first negligible pivot of the factors that a block has just made.
#pragma once

#include "negligible.cuh"
#include "panel_lu.cuh"

namespace shoal::device {

// Each panel of L has its rows where its own exchanges left them, so row k is followed back through those.
template <class K, class Factors>
SHOAL_DEVICE bool is_negligible(const Crew<K>& crew, const Factors& factors, int k) {
  RoundingError<typename K::Element> error;
  int row = k;
  SHOAL_UNROLL_BY(1)
  for (int first = k / K::rank * K::rank; first >= 0; first -= K::rank) {
    SHOAL_UNROLL_BY(1)
    for (int j = first; j < smaller(first + K::rank, k); ++j)
      error.add(factors.load(row, j), factors.load(j, k));
    row = exchanges_of(crew)[first / K::rank].undo(first, row);
  }
  return error.swamps(factors.load(k, k));
}

// Returns info, for every thread. Among them, the threads' sizes cover U outside its diagonal blocks. A
// thread that has met a multiplier above 1 gives infinite_size.
template <class K, class Factors>
SHOAL_DEVICE int first_negligible_pivot(const Crew<K>& crew, const Factors& factors, unsigned size) {
  SHOAL_UNROLL
  for (int first = 0; first < K::n; first += K::threads) {
    const int j = first + crew.thread;
    // Steps along the diagonal would meet bank conflicts.
    const auto column = factors.from(j - j % K::rank, j);
    SHOAL_UNROLL
    for (int i = 0; i < K::rank - 1; ++i) {
      if (j < K::n && i < j % K::rank) size = with_size_of(size, column.load(i, 0));
    }
  }
  // Each warp holds every pivot against its own part of U.
  const unsigned limit = suspect_size<typename K::Element, K::n>(Warp::max(size));
  bool suspect = size == infinite_size;
  for (int k = crew.lane; k < K::n; k += warp_lanes) suspect |= rough_size(factors.load(k, k)) <= limit;
  auto& votes = crew.template notes<LuNotes<K>>().votes;
  if (Crew<K>::warps == 1 ? !warp_any(suspect) : crew.max(suspect, votes[0]) == 0) return 0;
  return crew.first_where(votes[1], [&](int k) { return is_negligible(crew, factors, k); });
}

}  // namespace shoal::device
