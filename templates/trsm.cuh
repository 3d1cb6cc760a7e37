// trsm: solves op(A) X = alpha B, where op(A) is a K::triangle. The operands of a solve from the right come
// transposed (layout.cuh), which makes it one from the left.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(A).
#pragma once

#include "triangles.cuh"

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
  Block<K> block(arguments);
  const MatrixAccess<K> a(block, arguments.a);
  Sides<K> sides(block, arguments);
  const Triangles<K> triangle(a, block, arguments);
  const auto diagonal = diagonal_of(triangle, a);

  do {
    Entries<K> x[K::panel];
    sides.load(x);
    SHOAL_UNROLL
    for (int j = 0; j < K::panel; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < RowsOf<K>::slots; ++r) x[j][r] = scaled(x[j][r], alpha);
    }
    if (!is_zero(alpha)) triangle.template solve<K::triangle>(diagonal, x);
    sides.send(x, false);
  } while (sides.next(block, arguments));
}

}  // namespace shoal::device
