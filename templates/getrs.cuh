// getrs: solves op(A) X = B from the factors and pivots of A = P L U.
//
//   A X = B:        L U X = P' B
//   op(A) X = B:    op(U) op(L) (P' X) = B
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(L \ U). P costs
// no data movement of its own: it is applied in loading B, or in storing X. Invalid pivots make X NaN.
#pragma once

#include "origins.cuh"
#include "triangles.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrs(const Arguments& arguments) {
  Block<K> block(arguments);
  const MatrixAccess<K> a(block, arguments.a);
  const auto pivots = pivot_access(block, arguments);
  Sides<K> sides(block, arguments);
  pivots.fetch();

  const Triangles<K> factors(a, block, arguments);
  const auto diagonal = factors.diagonal(a);
  const RowList<K> origins = origins_from<K>(pivots);
  const bool valid = first_invalid_pivot<K>(pivots) == 0;

  do {
    Entries<K> x[K::panel];
    if constexpr (K::op == Op::none) {
      sides.load(x, origins);
      factors.template solve<Triangle::lower>(UnitDiagonal{}, x);
      factors.template solve<Triangle::upper>(diagonal, x);
      spoil_unless<K>(valid, x);
      sides.send(x, false);
    } else {
      sides.load(x);
      factors.template solve<Triangle::lower>(diagonal, x);
      factors.template solve<Triangle::upper>(UnitDiagonal{}, x);
      spoil_unless<K>(valid, x);
      sides.send(x, false, origins);
    }
  } while (sides.next(block, arguments));
}

}  // namespace shoal::device
