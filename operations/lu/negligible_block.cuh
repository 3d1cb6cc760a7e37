// Finds the first negligible pivot of the factors that a block has just made.
#pragma once

#include "base/negligible.cuh"
#include "lu/panel.cuh"

namespace shoal::device {

// Each panel of L has its rows where its own exchanges left them, so row k is followed back through those.
template <class K, class Factors>
SHOAL_DEVICE bool is_negligible(const Block<K>& block, const Factors& factors, int k) {
  RoundingError<typename K::Element> error;
  int row = k;
  SHOAL_UNROLL_BY(1)
  for (int first = k / K::panel_width * K::panel_width; first >= 0; first -= K::panel_width) {
    SHOAL_UNROLL_BY(1)
    for (int j = first; j < smaller(first + K::panel_width, k); ++j)
      error.add(factors.load(row, j), factors.load(j, k));
    row = exchanges_of(block)[first / K::panel_width].undo(first, row);
  }
  return error.swamps(factors.load(k, k));
}

// What a thread has seen of U, while the block factors it. That is enough to clear nearly every matrix.
template <class K>
class PivotWatch {
  using T = typename K::Element;

 public:
  // The warps from FirstWarp on share the finished rows of the panel at k.
  template <int FirstWarp = 0, int Most>
  SHOAL_DEVICE void see_rows(const Block<K>& block, const Strip<K, Most>& strip, int k) {
    constexpr int idle = FirstWarp * warp_lanes;
    SHOAL_UNROLL_BY(1)
    for (int j = larger(k, strip.first) + block.thread - idle; j < smaller(strip.end, K::n);
         j += K::threads - idle) {
      const T* const column = strip.column(j) + k;
      SHOAL_UNROLL
      for (int i = 0; i < K::panel_width; ++i) {
        if (i < j - k) largest_ = with_size_of(largest_, column[i]);
      }
      if (j - k < K::panel_width) least_pivot_ = smaller(least_pivot_, rough_size(column[j - k]));
    }
  }

  // Without pivoting, L may be too large for U alone to clear a pivot.
  SHOAL_DEVICE void see_multipliers(unsigned size) {
    if (exceeds_pivoting<T>(size)) least_pivot_ = 0;
  }

  // Returns info, for every thread, once all of U has been seen.
  template <class Factors>
  SHOAL_DEVICE int first_negligible(const Block<K>& block, const Factors& factors) const {
    // After the last panel there are no more bids.
    auto& votes = block.template region<typename K::Bids, typename Block<K>::Votes[2]>();
    unsigned limit = suspect_size<T, K::n>(Warp::max(largest_));
    bool suspect = least_pivot_ <= limit;
    if constexpr (Block<K>::warps > 1) {
      // Their upper halves serve, rounded towards suspicion.
      const unsigned smallness = Warp::max(~least_pivot_);
      if (block.lane == 0) {
        votes[0][block.warp] = static_cast<unsigned short>(limit >> 16);
        votes[1][block.warp] = static_cast<unsigned short>(~smallness >> 16);
      }
      Block<K>::barrier();
      limit = Warp::max(votes[0][block.lane % Block<K>::warps]);
      suspect = votes[1][block.lane % Block<K>::warps] <= limit;
    }
    if (!warp_any(suspect)) return 0;
    Block<K>::barrier();
    return block.first_where(votes[0], [&](int k) { return is_negligible(block, factors, k); });
  }

 private:
  unsigned largest_ = 0;
  unsigned least_pivot_ = ~0U;
};

}  // namespace shoal::device
