#pragma once

#include "lu/across_lanes.cuh"
#include "lu/in_order.cuh"
#include "lu/in_thread.cuh"
#include "lu/negligible_team.cuh"

namespace shoal::device {

// LU, in the way that suits the team.
template <class K, int Carried>
SHOAL_DEVICE void eliminate(System<K, Carried>& system, Place<K> team) {
  if constexpr (!K::pivoting) {
    factor_in_order(system);
  } else if constexpr (K::lanes == 1) {
    factor_in_thread(system);
  } else {
    factor_across_lanes(system, team);
  }
}

// The first negligible pivot after eliminate(), counted from 1.
template <class K, int Carried>
SHOAL_DEVICE int info_of(System<K, Carried>& system, Place<K> team) {
  if (!Team<K::lanes>::must_detour(has_suspect_pivot(system))) return 0;
  if constexpr (K::pivoting && K::lanes > 1) {
    return first_negligible_in_tile<K, System<K, Carried>::keeps_l>(team);
  } else {
    if constexpr (K::pivoting && !System<K, Carried>::keeps_l) put_l_in_order(system);
    return first_negligible_in_registers(system);
  }
}

// Returns info.
template <class K, int Carried>
SHOAL_DEVICE int factor(System<K, Carried>& system, Place<K> team) {
  eliminate(system, team);
  return info_of(system, team);
}

// L \ U after factor(), with every entry in reach of every member. Lanes read it from their tile.
template <class K, int Carried>
class OpenFactors {
 public:
  SHOAL_DEVICE OpenFactors(const System<K, Carried>& system, Place<K> team) : system_(system), team_(team) {
    if constexpr (K::lanes > 1 && !K::pivoting && !sent) {
      Team<K::lanes>::barrier();
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) {
        SHOAL_UNROLL
        for (int r = 0; r < RowsOf<K>::slots; ++r) {
          if (RowsOf<K>::holds(r)) work<K>(team, RowsOf<K>::number(r), j) = system.a[j][r];
        }
      }
      Team<K::lanes>::barrier();
    }
  }

  SHOAL_DEVICE auto load(int i, int j) const {
    if constexpr (K::lanes == 1) {
      return system_.a[j][i];
    } else if constexpr (K::pivoting && !sent) {
      return work<K>(team_, taken<K>(team_, i), j);
    } else {
      return work<K>(team_, i, j);
    }
  }

 private:
  // Factors that are kept must have been sent, which leaves a staged tile in their pivoted order.
  static constexpr bool sent = K::writes_factors && K::A::staged;

  const System<K, Carried>& system_;
  Place<K> team_;
};

}  // namespace shoal::device
