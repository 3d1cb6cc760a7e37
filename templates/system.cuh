#pragma once

#include "division.cuh"
#include "rows.cuh"

namespace shoal::device {

// One system in a team's registers. A factor() turns A into L \ U, with the rows in their pivoted order.
//
// Carried columns follow the matrix's own and take part in the elimination, which is their forward
// substitution. L is then formed only if it is to be stored.
template <class K, int Carried>
struct System {
  static constexpr bool keeps_l = K::writes_factors || Carried == 0;

  // LAPACK's: the first zero on the diagonal, counted from 1.
  SHOAL_DEVICE int info() const {
    unsigned from_end = 0;
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      from_end = larger<unsigned>(from_end, is_zero(diagonal[r]) ? K::n - RowsOf<K>::row(r) : 0);
    }
    from_end = Team<K::lanes>::max(from_end);
    return from_end == 0 ? 0 : K::n + 1 - static_cast<int>(from_end);
  }

  Entries<K> a[K::n + Carried];
  Entries<K> diagonal;  // of U
  RowList<K> origins;   // the row of A that each row came from
  RowList<K> pivots;    // the row that each was exchanged with in its own step, counted from 0
};

}  // namespace shoal::device
