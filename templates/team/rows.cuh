// Which member of a team holds which row: lane l has the rows l, l + lanes, l + 2 lanes ..., one in each of
// its slots. Registers cannot be indexed at run time, so r and k are always constants of unrolled loops.
#pragma once

#include "base/team.cuh"

namespace shoal::device {

template <int N, class Members>
struct Rows {
  using Team = Members;
  static constexpr int n = N;
  static constexpr int slots = (N + Team::lanes - 1) / Team::lanes;

  static SHOAL_DEVICE int number(int r) { return r * Team::lanes + Team::lane(); }
  static SHOAL_DEVICE bool holds(int r) { return (r + 1) * Team::lanes <= N || number(r) < N; }
  // A slot past the last row works on a copy of that row, and is never stored.
  static SHOAL_DEVICE int row(int r) { return holds(r) ? number(r) : N - 1; }

  static SHOAL_DEVICE bool is_row(int r, int k) {
    return r == k / Team::lanes && Team::lane() == k % Team::lanes;
  }
  static SHOAL_DEVICE bool below(int r, int k) {
    return r == k / Team::lanes ? Team::lane() > k % Team::lanes : r > k / Team::lanes;
  }
  static SHOAL_DEVICE bool above(int r, int k) {
    return r == k / Team::lanes ? Team::lane() < k % Team::lanes : r < k / Team::lanes;
  }

  // A column's entry in row k, for every member.
  template <class T>
  static SHOAL_DEVICE T from_row(const Column<T, slots>& column, int k) {
    return Team::broadcast(column[k / Team::lanes], k % Team::lanes);
  }

  // LAPACK's info, for every member: the first row, counted from 1, for whose slot at_fault(r) holds.
  template <class AtFault>
  static SHOAL_DEVICE int first_where(AtFault at_fault) {
    unsigned from_end = 0;
    SHOAL_UNROLL
    for (int r = slots - 1; r >= 0; --r) from_end = holds(r) && at_fault(r) ? N - number(r) : from_end;
    from_end = Team::max(from_end);
    return from_end == 0 ? 0 : N + 1 - static_cast<int>(from_end);
  }

  // Each slot's row. Loads and stores take such a list, so that they can permute rows on the way.
  static SHOAL_DEVICE Column<int, slots> in_order() {
    Column<int, slots> rows;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) rows[r] = row(r);
    return rows;
  }
};

// A matrix has K::m rows and K::n columns.
template <class K>
using RowsOf = Rows<K::m, Team<K::lanes>>;

// A column of a kernel's elements, and a list of rows, as one member holds them.
template <class K>
using Entries = Column<typename K::Element, RowsOf<K>::slots>;
template <class K>
using RowList = Column<int, RowsOf<K>::slots>;

}  // namespace shoal::device
