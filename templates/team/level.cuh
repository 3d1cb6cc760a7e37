#pragma once

#include "base/rotation.cuh"
#include "team/rows.cuh"

namespace shoal::device {

// A Hermitian matrix is measured by its lower triangle, so that a thread need not hold the other.
template <class K, bool Hermitian = false>
SHOAL_DEVICE Level<RealOf<typename K::Element>> bring_to_level(Entries<K>* a) {
  unsigned size = 0;
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    SHOAL_UNROLL
    for (int r = Hermitian ? j / K::lanes : 0; r < RowsOf<K>::slots; ++r)
      size = larger(size, rough_size(a[j][r]));
  }
  const Level<RealOf<typename K::Element>> level(Team<K::lanes>::max(size));
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) a[j][r] = level.raise(a[j][r]);
  }
  return level;
}

}  // namespace shoal::device
