#pragma once

#include "base/division.cuh"
#include "team/rows.cuh"

namespace shoal::device {

// One system in a team's registers. A factor() turns A into L \ U, with the rows in their pivoted order.
//
// Carried columns follow the matrix's own and take part in the elimination, which is their forward
// substitution. L is then formed only if it is to be stored or inverted.
template <class K, int Carried>
struct System {
  static constexpr bool keeps_l = K::writes_factors || K::rcond || Carried == 0;

  Entries<K> a[K::n + Carried];
  Entries<K> diagonal;    // of U
  RowList<K> origins;     // the row of A that each row came from
  RowList<K> pivots;      // the row that each was exchanged with in its own step, counted from 0
  unsigned exchanges[2];  // a thread's pivots again, 4 bits each, which spares its registers
};

}  // namespace shoal::device
