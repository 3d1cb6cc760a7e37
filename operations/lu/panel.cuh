// LU of one panel, with LAPACK's partial pivoting or none, from its diagonal down, in the registers of the
// block's first warps. Each thread holds Slots rows. Rows stay where they were loaded until the end. Only
// their labels are exchanged, which hold their positions counted from the diagonal.
//
// In a step, every warp's best row is posted in shared memory with its pivot's reciprocal.
// One barrier later, all take the best of those bids.
#pragma once

#include "base/scaling.cuh"
#include "block/exchanges.cuh"
#include "block/strip.cuh"
#include "lu/panel_pivot.cuh"

namespace shoal::device {

template <class K>
struct alignas(16) Bid {
  typename K::Element row[K::panel_width];
  Divisor<typename K::Element> divisor;
  unsigned label;
};

template <class K>
constexpr int panel_warps = (K::n + K::slots * warp_lanes - 1) / (K::slots * warp_lanes);

template <class K>
SHOAL_DEVICE Exchanges<K>* exchanges_of(const Block<K>& block) {
  return block
      .template region<typename K::PanelExchanges, Exchanges<K>[last_panel<K> / K::panel_width + 1]>();
}

// Where a panel lies, and where its exchanges are noted.
template <class K>
struct PanelPlace {
  typename K::Element* top;  // of its first column
  int ld;
  Exchanges<K>* exchanges;
};

// What a thread has learnt of a panel.
struct PanelNews {
  int pivot = 0;           // of step k + thread, for the panel's first threads
  unsigned size_of_l = 0;  // of the largest in its rows, if there is no pivoting
};

template <class K, int Slots, bool Several>
class PanelLu {
  using T = typename K::Element;
  static constexpr int warp_rows = Slots * warp_lanes;
  static constexpr unsigned mask = Several ? position_mask : Slots == 1 ? 31 : Slots <= 4 ? 127 : 255;
  static_assert(K::n <= 512 && Slots <= 8);

 public:
  SHOAL_DEVICE PanelLu(const Block<K>& block, int k)
      : block_(block),
        k_(k),
        warps_(Several ? (K::n - k + warp_rows - 1) / warp_rows : 1),
        has_rows_(block.warp < warps_) {}

  SHOAL_DEVICE PanelNews factor(const PanelPlace<K>& place) {
    if (!Several && !has_rows_) return {};
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      // A slot past the last row passes for a finished one.
      labels_[r] = origin(r) < K::n ? sign_bit | (origin(r) - k_) : mask;
      const T* const row = place.top + origin(r);
      SHOAL_UNROLL
      for (int j = 0; j < K::panel_width; ++j) {
        a_[r][j] = origin(r) < K::n && in_panel<K>(k_, j) ? row[j * place.ld] : absent();
      }
    }
    int pivot = 0;
    SHOAL_UNROLL
    for (int j = 0; j < K::panel_width; ++j) {
      if (!in_panel<K>(k_, j)) break;
      const unsigned label = step(j);
      if (K::writes_factors && block_.lane == j) pivot = k_ + static_cast<int>(label & mask);
    }
    store(place);
    return {pivot, size_of_l_};
  }

 private:
  // Beside a lone row, ptxas would take an unset entry for a copy of that row's, and leave out the shuffle
  // that keeps the lanes of exact_winner together.
  static SHOAL_DEVICE T absent() { return K::n == 1 ? T{} : unset<T>(); }

  SHOAL_DEVICE int origin(int r) const {
    return k_ + (Several ? block_.warp * warp_rows : 0) + r * warp_lanes + block_.lane;
  }

  // Returns the pivot's label.
  SHOAL_DEVICE unsigned step(int j) {
    // A warp may post its next bid while another still reads its last, hence two of each.
    Bid<K>* const bids = block_.template region<typename K::Bids, Bid<K>[2][panel_warps<K>]>()[j % 2];
    if constexpr (Several) {
      if (has_rows_) post(j, bids[block_.warp]);
      Block<K>::barrier();
      if (!has_rows_) return 0;
      const Bid<K>& best = bids[best_warp(j, bids)];
      eliminate(j, best.label, best);
      return best.label;
    } else {
      const unsigned label = post(j, bids[0]);
      Warp::barrier();
      eliminate(j, label, bids[0]);
      return label;
    }
  }

  SHOAL_DEVICE unsigned post(int j, Bid<K>& bid) const {
    Contest<T, Slots> contest{{}, labels_, labels_};
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      contest.entries[r] = a_[r][j];
      // Without pivoting, all rows but the diagonal's pass for finished ones.
      if (!K::pivoting && labels_[r] != (sign_bit | j)) contest.labels[r] = mask;
    }
    const Winner<T> winner = find_winner<mask, K::writes_factors>(contest);
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      // A warp whose rows are all finished has nothing to post but that.
      if (labels_[r] != winner.label || (Several && winner.label < sign_bit)) continue;
      SHOAL_UNROLL
      for (int m = Several ? j : j + 1; m < K::panel_width; ++m) bid.row[m] = a_[r][m];
      bid.divisor = winner.divisor;
    }
    if (Several && block_.lane == 0) bid.label = winner.label;
    return winner.label;
  }

  SHOAL_DEVICE unsigned best_warp(int j, const Bid<K>* bids) const {
    const Bid<K>& bid = bids[smaller(block_.lane, warps_ - 1)];
    const unsigned label = (block_.lane < warps_ ? bid.label & sign_bit : 0) | block_.lane;
    return find_winner<warp_lanes - 1, K::writes_factors>(Contest<T, 1>{{bid.row[j]}, {label}, {bid.label}})
               .label &
           ~sign_bit;
  }

  SHOAL_DEVICE void eliminate(int j, unsigned pivot, const Bid<K>& posted) {
    const Bid<K> bid = posted;
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      labels_[r] = labels_[r] == pivot ? j : labels_[r] == (sign_bit | j) ? pivot : labels_[r];
      const bool waiting = static_cast<int>(labels_[r]) < 0;
      a_[r][j] = waiting ? a_[r][j] / bid.divisor : a_[r][j];
      if (!K::pivoting && waiting) size_of_l_ = with_size_of(size_of_l_, a_[r][j]);
      SHOAL_UNROLL
      for (int m = j + 1; m < K::panel_width; ++m) {
        a_[r][m] = waiting ? minus_product(a_[r][m], a_[r][j], bid.row[m]) : a_[r][m];
      }
    }
  }

  SHOAL_DEVICE void store(const PanelPlace<K>& place) const {
    Exchanges<K>& exchanges = *place.exchanges;
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      if (origin(r) >= K::n) continue;
      const int position = static_cast<int>(labels_[r] & mask);
      if (position < K::panel_width) exchanges.source[position] = origin(r);
      if (r == 0 && block_.thread < K::panel_width) exchanges.target[block_.thread] = k_ + position;
      T* const row = place.top + k_ + position;
      SHOAL_UNROLL
      for (int j = 0; j < K::panel_width; ++j) {
        if (in_panel<K>(k_, j)) row[j * place.ld] = a_[r][j];
      }
    }
  }

  const Block<K>& block_;
  int k_;
  int warps_;
  bool has_rows_;  // the other warps only attend the barriers
  T a_[Slots][K::panel_width];
  Column<unsigned, Slots> labels_;
  unsigned size_of_l_ = 0;
};

// With no more warps and slots than the rows that are left need.
template <class K, int Slots = K::slots, bool Several = (panel_warps<K> > 1)>
SHOAL_DEVICE PanelNews factor_panel(const Block<K>& block, int k, const PanelPlace<K>& place) {
  if constexpr (Several || Slots > 1) {
    constexpr int fewer = Several ? Slots : (Slots + 1) / 2;
    if (K::n - k <= fewer * warp_lanes) return factor_panel<K, fewer, false>(block, k, place);
  }
  return PanelLu<K, Slots, Several>(block, k).factor(place);
}

}  // namespace shoal::device
