#pragma once

#include "lu_lanes.cuh"
#include "lu_thread.cuh"

namespace shoal::device {

// LU with partial pivoting, in the way that suits the team. Returns LAPACK's info.
template <class K, int Carried>
SHOAL_DEVICE int factor(System<K, Carried>& system, int team) {
  if constexpr (K::lanes == 1) {
    factor_in_thread(system);
  } else {
    factor_across_lanes(system, team);
  }
  return system.info();
}

}  // namespace shoal::device
