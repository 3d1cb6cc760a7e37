// gesv: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is only read.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of B.
#pragma once

#include "lu/condition.cuh"
#include "lu/cramer.cuh"
#include "team/equilibration.cuh"
#include "team/rhs.cuh"
#include "team/substitution.cuh"

namespace shoal::device {

// Turns the carried columns from B into X, and returns info.
template <class K>
SHOAL_DEVICE int solve_carried(System<K, K::rhs_width>& system, Place<K> team) {
  eliminate(system, team);
  substitute<K, Triangle::upper>(system.a, Diagonal(system.diagonal), system.a + K::n);
  // Coming last, its branch does not keep the substitution waiting for all of U.
  return info_of(system, team);
}

// A few right-hand sides ride through the elimination as further columns.
template <class K>
SHOAL_DEVICE void gesv_few(const Share<K>& share, const Arguments& arguments, const Rhs<K>& rhs) {
  System<K, K::rhs_width> system;
  form_matrix(share, arguments, system.a);
  rhs.load(system.a + K::n);
  const Equilibration<K> scales(system.a);
  scales.scale_b(system.a + K::n);
  const auto condition = condition_of<K>(system.a);
  const int info = solve_carried<K>(system, share.place);
  send_info(share, arguments, info);
  if constexpr (K::writes_factors) send_factors(share, arguments, system.a, system.pivots);
  scales.scale_x(system.a + K::n);
  rhs.send(system.a + K::n, info != 0);
  send_rcond(share, arguments, rcond_of(condition, system, share.place, info));
}

// Many, or those of all the systems that share a matrix, pass by the factors, which stay in the registers.
template <class K>
SHOAL_DEVICE void gesv_many(Share<K>& share, const Arguments& arguments, Rhs<K>& rhs) {
  System<K, 0> system;
  form_matrix(share, arguments, system.a);
  Equilibration<K> scales(system.a);
  const auto condition = condition_of<K>(system.a);
  const int info = factor(system, share.place);
  scales.follow(system.origins);
  if constexpr (K::writes_factors) send_factors(share, arguments, system.a, system.pivots);
  const auto rcond = rcond_of(condition, system, share.place, info);
  const Diagonal diagonal(system.diagonal);
  do {
    if (rhs.at_first_panel()) {
      send_info(share, arguments, info);
      send_rcond(share, arguments, rcond);
    }
    Entries<K> x[K::rhs_width];
    rhs.load(x, system.origins);
    scales.scale_b(x);
    substitute<K, Triangle::lower>(system.a, UnitDiagonal{}, x);
    substitute<K, Triangle::upper>(system.a, diagonal, x);
    scales.scale_x(x);
    rhs.send(x, info != 0);
  } while (rhs.next(share, arguments));
}

// Cramer's rule, and LU where its guards refuse. They refuse every panel of a singular system.
template <class K>
SHOAL_DEVICE void gesv_cramer(Share<K>& share, const Arguments& arguments, Rhs<K>& rhs) {
  System<K, K::rhs_width> system;
  form_matrix(share, arguments, system.a);
  int info = 0;
  do {
    rhs.load(system.a + K::n);
    Entries<K> x[K::rhs_width];
    if (!try_cramer<K::rhs_width>(system.a, system.a + K::n, rhs.width(), x)) {
      System<K, K::rhs_width> copy = system;
      info = solve_carried<K>(copy, share.place);
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) x[j] = copy.a[K::n + j];
    }
    if (rhs.at_first_panel()) send_info(share, arguments, info);
    rhs.send(x, info != 0);
  } while (rhs.next(share, arguments));
}

template <class K>
SHOAL_DEVICE void gesv(const Arguments& arguments) {
  Share<K> share(arguments);
  Rhs<K> rhs(share, arguments);
  if constexpr (K::cramer) {
    gesv_cramer(share, arguments, rhs);
  } else if constexpr (K::many_rhs || K::shares_matrix) {
    gesv_many(share, arguments, rhs);
  } else {
    gesv_few(share, arguments, rhs);
  }
}

}  // namespace shoal::device
