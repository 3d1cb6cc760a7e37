// Reading LAPACK's pivots.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// Whether getrf could have written it for step k. The last of any that are counted from 0 fails this.
SHOAL_DEVICE bool is_valid_pivot(int pivot, int k, int n) { return pivot > k && pivot <= n; }

// Where a row was before step k made its exchange. A pivot that is not valid is brought within k + 1 to N,
// so that the exchanges still permute the system's rows, and no two threads store to one.
template <int N>
SHOAL_DEVICE int before_exchange(int row, int k, int pivot) {
  const int other = larger(k, static_cast<int>(smaller<unsigned>(static_cast<unsigned>(pivot) - 1, N - 1)));
  return row == k ? other : row == other ? k : row;
}

}  // namespace shoal::device
