// trsm: solves op(A) X = alpha B, where op(A) is a K::triangle. The operands of a solve from the right come
// transposed (operands/layout.cuh), which makes it one from the left.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(A).
#pragma once

#include "team/triangles.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE auto diagonal_of(const Triangles<K>& triangle, const MatrixAccess<K>& a) {
  if constexpr (K::unit) {
    return UnitDiagonal{};
  } else {
    return triangle.diagonal(a);
  }
}

template <class K>
SHOAL_DEVICE void trsm(const Arguments& arguments) {
  const auto alpha = converted<typename K::Element>(arguments.alpha);
  Share<K> share(arguments);
  const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
  Rhs<K> rhs(share, arguments);
  const Triangles<K> triangle(a, share, arguments);
  const auto diagonal = diagonal_of(triangle, a);

  do {
    Entries<K> x[K::rhs_width];
    rhs.load(x);
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < RowsOf<K>::slots; ++r) x[j][r] = scaled(x[j][r], alpha);
    }
    if (!is_zero(alpha)) triangle.template solve<K::triangle>(diagonal, x);
    rhs.send(x, false);
  } while (rhs.next(share, arguments));
}

}  // namespace shoal::device
