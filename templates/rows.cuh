// Which member of a team holds which row. The algorithms speak of rows only through this interface.
//
// A member has `slots` slots, each holding one row. A row has an *origin*, its number in memory, and a
// *position*, its number after the exchanges so far.
//
//   holds(r)                     slot r has a row; if not, it has a copy that is never stored
//   origin(r), position(r)
//   at(r, k), below(r, k), above(r, k)     the row's position against k
//   may_be_below(r, k)           false where no member's slot r can be below k; known at compile time
//   share(k, column)             the entry at position k, for every member
//   exchange(k, columns)         finds the pivot of column k, and gives it position k
//   exchanged_with(r)            the position that step k took its pivot from, for k = r * lanes + lane
//
// Registers cannot be indexed at run time, so k and r are always constants of unrolled loops.
#pragma once

#include "team.cuh"

namespace shoal::device {

// Lane l has the positions l, l + lanes, l + 2 lanes ...
template <int N, class Members>
class FixedRows {
 public:
  using Team = Members;
  static constexpr int n = N;
  static constexpr int slots = (N + Team::lanes - 1) / Team::lanes;

  SHOAL_DEVICE bool holds(int r) const { return (r + 1) * Team::lanes <= N || number(r) < N; }
  SHOAL_DEVICE int position(int r) const { return holds(r) ? number(r) : N - 1; }
  SHOAL_DEVICE int origin(int r) const { return position(r); }

  SHOAL_DEVICE bool at(int r, int k) const { return r == k / Team::lanes && Team::lane() == k % Team::lanes; }
  SHOAL_DEVICE bool below(int r, int k) const {
    return r == k / Team::lanes ? Team::lane() > k % Team::lanes : r > k / Team::lanes;
  }
  SHOAL_DEVICE bool above(int r, int k) const {
    return r == k / Team::lanes ? Team::lane() < k % Team::lanes : r < k / Team::lanes;
  }
  static SHOAL_DEVICE bool may_be_below(int r, int k) { return (r + 1) * Team::lanes - 1 > k; }

  template <class T>
  SHOAL_DEVICE T share(int k, const Column<T, slots>& column) const {
    return Team::broadcast(column[k / Team::lanes], k % Team::lanes);
  }

 protected:
  static SHOAL_DEVICE int number(int r) { return r * Team::lanes + Team::lane(); }
};

// One thread has every row, and exchanges their contents, so that finished rows cost no more arithmetic.
template <int N>
class SwappedRows : public FixedRows<N, Team<1>> {
 public:
  SHOAL_DEVICE SwappedRows() {
    SHOAL_UNROLL
    for (int r = 0; r < N; ++r) origin_[r] = r;
  }

  SHOAL_DEVICE int origin(int r) const { return origin_[r]; }
  SHOAL_DEVICE int exchanged_with(int r) const { return exchanged_with_[r]; }

  template <class T, int Columns>
  SHOAL_DEVICE void exchange(int k, Column<T, N> (&a)[Columns]) {
    int pivot = k;
    Rank best = rank_of(a[k][k]);
    SHOAL_UNROLL
    for (int i = 0; i < N; ++i) {
      const Rank rank = rank_of(a[k][i]);
      if (i > k && rank > best) {
        best = rank;
        pivot = i;
      }
    }
    exchanged_with_[k] = pivot;
    swap(k, pivot, origin_);
    SHOAL_UNROLL
    for (int j = 0; j < Columns; ++j) swap(k, pivot, a[j]);
  }

 private:
  template <class T>
  static SHOAL_DEVICE void swap(int k, int pivot, Column<T, N>& column) {
    const T displaced = column[k];
    SHOAL_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i <= k) continue;
      column[k] = pick(pivot == i, column[i], column[k]);
      column[i] = pick(pivot == i, displaced, column[i]);
    }
  }

  Column<int, N> origin_;
  Column<int, N> exchanged_with_;
};

}  // namespace shoal::device
