// trsm by a block: solves op(A) X = alpha B, as triangular/team.cuh does.
//
// The triangle is copied on chip if K::strip says so, and is otherwise read where it lies.
#pragma once

#include "block/rhs.cuh"
#include "block/substitution.cuh"
#include "operands/op.cuh"

namespace shoal::device {

template <class K, class Matrix>
SHOAL_DEVICE auto diagonal_of(const Block<K>& block, const Matrix& triangle) {
  if constexpr (K::unit) {
    return UnitDiagonal{};
  } else {
    return share_diagonal(block, triangle, divisors_in<typename K::Diagonal>(block));
  }
}

template <class K>
SHOAL_DEVICE void trsm_block(const Arguments& arguments) {
  const auto alpha = converted<typename K::Element>(arguments.alpha);
  const Block<K> block;
  const auto stored = read_only_matrix(block, arguments);
  await_entries<K>();
  const Applied<K::op, decltype(stored)> triangle{stored};
  const auto diagonal = diagonal_of(block, triangle);
  BlockRhs<K> rhs(block, arguments);
  do {
    const auto strip = rhs.strip();
    rhs.fetch();
    await_entries<K>();
    for_each_entry<false>(block, strip, [&](int i, int j, int di, int dj) {
      auto& entry = strip.from(i, j).entry(di, dj);
      entry = scaled(entry, alpha);
    });
    Block<K>::barrier();
    if (!is_zero(alpha)) {
      if constexpr (K::triangle == Triangle::lower) {
        substitute_down(block, triangle, diagonal, NoExchanges{}, strip);
      } else {
        substitute_up(block, triangle, diagonal, strip);
      }
    }
    rhs.store(false);
  } while (rhs.next());
}

}  // namespace shoal::device
