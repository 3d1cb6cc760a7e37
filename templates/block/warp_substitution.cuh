#pragma once

#include "block/strip.cuh"
#include "team/streamed.cuh"

namespace shoal::device {

// Back substitution of a few columns, dividing by pivot_of(entry) for each entry of the diagonal.
// So few columns would leave most of a substitute_up's threads idle, and pay for all of its barriers.
template <class K, class Factors, class PivotOf>
SHOAL_DEVICE void substitute_in_one_warp(const Factors& factors, const Strip<K, K::rhs_width>& rhs,
                                         PivotOf pivot_of) {
  using Held = Rows<K::n, Warp>;
  using Entries = Column<typename K::Element, Held::slots>;
  Column<decltype(pivot_of(factors.load(0, 0))), Held::slots> diagonal;
  Entries x[K::rhs_width];
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    diagonal[r] = pivot_of(factors.load(Held::row(r), Held::row(r)));
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) x[j][r] = rhs.load(Held::row(r), j);
  }
  substitute_streamed<Held, K::rhs_width, Held::slots <= 2 ? 8 : 4, Triangle::upper, true>(
      factors, Diagonal(diagonal), x);
  Warp::barrier();
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) {
      if (Held::holds(r)) rhs.column(j)[Held::number(r)] = x[j][r];
    }
  }
}

}  // namespace shoal::device
