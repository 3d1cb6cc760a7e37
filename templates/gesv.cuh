// gesv: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is only read.
//
// A team of K::lanes threads holds each system; lane l loads the rows l, l + lanes, ... of A and of B.
#pragma once

#include "cramer.cuh"
#include "lu.cuh"
#include "transfer.cuh"
#include "triangular.cuh"

namespace shoal::device {

// Turns the carried columns from B into X, and returns info.
template <class K>
SHOAL_DEVICE int solve_carried(Lu<K, K::panel>& lu) {
  const int info = lu.factor();
  substitute<Triangle::upper, K::panel>(lu.rows, lu.a, Diagonal(lu.diagonal), lu.a + K::n);
  return info;
}

// A few right-hand sides ride through the elimination as further columns.
template <class K>
SHOAL_DEVICE void gesv_few(const Block<K>& block, const Arguments& arguments, const Sides<K>& sides) {
  Lu<K, K::panel> lu;
  receive_matrix<K>(MatrixAccess<K>(block, arguments.a), lu.rows, lu.a);
  sides.load(lu.rows, lu.a + K::n);
  const int info = solve_carried<K>(lu);
  send_info(block, arguments, info);
  if constexpr (K::writes_factors) send_factors(block, arguments, lu);
  sides.send(lu.rows, lu.a + K::n, info != 0);
}

// Many pass by the factors, which stay in the registers.
template <class K>
SHOAL_DEVICE void gesv_many(const Block<K>& block, const Arguments& arguments, Sides<K>& sides) {
  Lu<K, 0> lu;
  receive_matrix<K>(MatrixAccess<K>(block, arguments.a), lu.rows, lu.a);
  const int info = lu.factor();
  send_info(block, arguments, info);
  if constexpr (K::writes_factors) send_factors(block, arguments, lu);
  const Diagonal diagonal(lu.diagonal);
  do {
    typename Lu<K, 0>::Entries x[K::panel];
    sides.load(lu.rows, x);
    substitute<Triangle::lower, K::panel>(lu.rows, lu.a, UnitDiagonal{}, x);
    substitute<Triangle::upper, K::panel>(lu.rows, lu.a, diagonal, x);
    sides.send(lu.rows, x, info != 0);
  } while (sides.next());
}

// Cramer's rule, and LU where its guards refuse. They refuse every panel of a singular system.
template <class K>
SHOAL_DEVICE void gesv_cramer(const Block<K>& block, const Arguments& arguments, Sides<K>& sides) {
  using Fallback = Lu<K, K::panel>;
  Fallback system;
  receive_matrix<K>(MatrixAccess<K>(block, arguments.a), system.rows, system.a);
  int info = 0;
  do {
    sides.load(system.rows, system.a + K::n);
    typename Fallback::Entries x[K::panel];
    if (!try_cramer<K::panel>(system.a, system.a + K::n, sides.width(), x)) {
      Fallback lu = system;
      info = solve_carried<K>(lu);
      SHOAL_UNROLL
      for (int j = 0; j < K::panel; ++j) x[j] = lu.a[K::n + j];
    }
    sides.send(system.rows, x, info != 0);
  } while (sides.next());
  send_info(block, arguments, info);
}

template <class K>
SHOAL_DEVICE void gesv(const Arguments& arguments) {
  const Block<K> block(arguments);
  Sides<K> sides(block, arguments);
  if constexpr (K::cramer) {
    gesv_cramer(block, arguments, sides);
  } else if constexpr (K::many_rhs) {
    gesv_many(block, arguments, sides);
  } else {
    gesv_few(block, arguments, sides);
  }
}

}  // namespace shoal::device
