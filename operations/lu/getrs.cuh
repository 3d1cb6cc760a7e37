// getrs: solves op(A) X = B from the factors and pivots of A = P L U.
//
//   A X = B:        L U X = P' B
//   op(A) X = B:    op(U) op(L) (P' X) = B
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(L \ U). P costs
// no data movement of its own: it is applied in loading B, or in storing X. Invalid pivots make X NaN.
#pragma once

#include "lu/origins.cuh"
#include "team/triangles.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrs(const Arguments& arguments) {
  Share<K> share(arguments);
  const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
  const auto pivots = pivot_access(share, arguments);
  Rhs<K> rhs(share, arguments);
  pivots.fetch();

  const Triangles<K> factors(a, share, arguments);
  const auto diagonal = factors.diagonal(a);
  const RowList<K> origins = origins_from<K>(pivots);
  const bool valid = first_invalid_pivot<K>(pivots) == 0;

  do {
    Entries<K> x[K::rhs_width];
    if constexpr (K::op == Op::none) {
      rhs.load(x, origins);
      factors.template solve<Triangle::lower>(UnitDiagonal{}, x);
      factors.template solve<Triangle::upper>(diagonal, x);
      spoil_unless<K>(valid, x);
      rhs.send(x, false);
    } else {
      rhs.load(x);
      factors.template solve<Triangle::lower>(diagonal, x);
      factors.template solve<Triangle::upper>(UnitDiagonal{}, x);
      spoil_unless<K>(valid, x);
      rhs.send(x, false, origins);
    }
  } while (rhs.next(share, arguments));
}

}  // namespace shoal::device
