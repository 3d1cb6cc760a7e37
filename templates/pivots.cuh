// Reading LAPACK's pivots.
#pragma once

#include "scalar.cuh"

namespace shoal::device {

// Where a row was before step k made its exchange.
SHOAL_DEVICE int before_exchange(int row, int k, int pivot) {
  const int other = static_cast<int>(static_cast<unsigned>(pivot) - 1);
  return row == k ? other : row == other ? k : row;
}

// Pivots that no getrf wrote must not lead outside the system.
template <int N>
SHOAL_DEVICE int within_system(int row) {
  return static_cast<int>(smaller<unsigned>(row, N - 1));
}

}  // namespace shoal::device
