// A team's way to lu/rcond.cuh.
#pragma once

#include "lu/invert.cuh"
#include "lu/rcond.cuh"
#include "lu/team.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

// The largest of Count sums, of which every member has a part. Partners Distance apart each take over half
// of the sums, so that the shuffles halve at every level.
template <class Members, int Distance, int Count, class Real>
SHOAL_DEVICE Real largest_sum(const Real (&parts)[Count]) {
  if constexpr (Distance == 0) {
    Real largest = parts[0];
    SHOAL_UNROLL
    for (int j = 1; j < Count; ++j) largest = larger_norm(largest, parts[j]);
    return largest_norm<Members>(largest);
  } else {
    constexpr int half = (Count + 1) / 2;
    const bool upper = (Members::lane() & Distance) != 0;
    Real sums[half];
    SHOAL_UNROLL
    for (int j = 0; j < half; ++j) {
      const Real later = j + half < Count ? parts[j + half] : 0;
      sums[j] = pick(upper, later, parts[j]) +
                Members::broadcast(pick(upper, parts[j], later), Members::lane() ^ Distance);
    }
    return largest_sum<Members, Distance / 2>(sums);
  }
}

template <class K>
SHOAL_DEVICE auto norm_of(const Entries<K>* columns) {
  RealOf<typename K::Element> parts[K::n];
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      const auto term = RowsOf<K>::holds(r) ? magnitude(columns[j][r]) : 0;
      parts[j] = r == 0 ? term : parts[j] + term;
    }
  }
  return largest_sum<Team<K::lanes>, K::lanes / 2>(parts);
}

// Of a matrix that has yet to be factored. Costs nothing without K::rcond.
template <class K>
SHOAL_DEVICE Condition<RealOf<typename K::Element>> condition_of(const Entries<K>* a) {
  if constexpr (K::rcond) {
    return {norm_of<K>(a)};
  } else {
    return {};
  }
}

template <class K, int Carried, class Real>
SHOAL_DEVICE Real rcond_of(Condition<Real> condition, const System<K, Carried>& system, Place<K> team,
                           int info) {
  if constexpr (K::rcond) {
    Entries<K> z[K::n];
    invert<K>(OpenFactors(system, team), system.diagonal, condition.scale(), z);
    return condition.reciprocal(norm_of<K>(z), condition.scale(), info);
  } else {
    return 0;
  }
}

template <class K>
SHOAL_DEVICE void send_rcond(const Share<K>& share, const Arguments& arguments,
                             RealOf<typename K::Element> rcond) {
  if constexpr (K::rcond) {
    if (speaks_for_system(share)) report_number(arguments.operands[K::At::rcond], share.number(), rcond);
  }
}

}  // namespace shoal::device
