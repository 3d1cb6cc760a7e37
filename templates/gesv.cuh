// gesv: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is only read.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of B.
#pragma once

#include "condition.cuh"
#include "cramer.cuh"
#include "equilibration.cuh"
#include "sides.cuh"
#include "triangular.cuh"

namespace shoal::device {

// Turns the carried columns from B into X, and returns info.
template <class K>
SHOAL_DEVICE int solve_carried(System<K, K::panel>& system, Place<K> team) {
  const int info = factor(system, team);
  substitute<K, Triangle::upper>(system.a, Diagonal(system.diagonal), system.a + K::n);
  return info;
}

// A few right-hand sides ride through the elimination as further columns.
template <class K>
SHOAL_DEVICE void gesv_few(const Block<K>& block, const Arguments& arguments, const Sides<K>& sides) {
  System<K, K::panel> system;
  form_matrix(block, arguments, system.a);
  sides.load(system.a + K::n);
  const Equilibration<K> scales(system.a);
  scales.scale_b(system.a + K::n);
  const auto condition = condition_of<K>(system.a);
  const int info = solve_carried<K>(system, block.place);
  send_info(block, arguments, info);
  if constexpr (K::writes_factors) send_factors(block, arguments, system.a, system.pivots);
  scales.scale_x(system.a + K::n);
  sides.send(system.a + K::n, info != 0);
  send_rcond(block, arguments, rcond_of(condition, system, block.place, info));
}

// Many, or those of all the systems that share a matrix, pass by the factors, which stay in the registers.
template <class K>
SHOAL_DEVICE void gesv_many(Block<K>& block, const Arguments& arguments, Sides<K>& sides) {
  System<K, 0> system;
  form_matrix(block, arguments, system.a);
  Equilibration<K> scales(system.a);
  const auto condition = condition_of<K>(system.a);
  const int info = factor(system, block.place);
  scales.follow(system.origins);
  if constexpr (K::writes_factors) send_factors(block, arguments, system.a, system.pivots);
  const auto rcond = rcond_of(condition, system, block.place, info);
  const Diagonal diagonal(system.diagonal);
  do {
    if (sides.at_first_panel()) {
      send_info(block, arguments, info);
      send_rcond(block, arguments, rcond);
    }
    Entries<K> x[K::panel];
    sides.load(x, system.origins);
    scales.scale_b(x);
    substitute<K, Triangle::lower>(system.a, UnitDiagonal{}, x);
    substitute<K, Triangle::upper>(system.a, diagonal, x);
    scales.scale_x(x);
    sides.send(x, info != 0);
  } while (sides.next(block, arguments));
}

// Cramer's rule, and LU where its guards refuse. They refuse every panel of a singular system.
template <class K>
SHOAL_DEVICE void gesv_cramer(Block<K>& block, const Arguments& arguments, Sides<K>& sides) {
  System<K, K::panel> system;
  form_matrix(block, arguments, system.a);
  int info = 0;
  do {
    sides.load(system.a + K::n);
    Entries<K> x[K::panel];
    if (!try_cramer<K::panel>(system.a, system.a + K::n, sides.width(), x)) {
      System<K, K::panel> copy = system;
      info = solve_carried<K>(copy, block.place);
      SHOAL_UNROLL
      for (int j = 0; j < K::panel; ++j) x[j] = copy.a[K::n + j];
    }
    if (sides.at_first_panel()) send_info(block, arguments, info);
    sides.send(x, info != 0);
  } while (sides.next(block, arguments));
}

template <class K>
SHOAL_DEVICE void gesv(const Arguments& arguments) {
  Block<K> block(arguments);
  Sides<K> sides(block, arguments);
  if constexpr (K::cramer) {
    gesv_cramer(block, arguments, sides);
  } else if constexpr (K::many_rhs || K::shares_matrix) {
    gesv_many(block, arguments, sides);
  } else {
    gesv_few(block, arguments, sides);
  }
}

}  // namespace shoal::device
