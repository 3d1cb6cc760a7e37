// trsm by a block: solves op(A) X = alpha B, as trsm.cuh does.
//
// The triangle is copied on chip if K::strip says so, and is otherwise read where it lies.
#pragma once

#include "block_sides.cuh"
#include "op.cuh"
#include "sweep.cuh"

namespace shoal::device {

template <class K>
struct TriangleNotes {
  Divisor<typename K::Element> diagonal[K::n];
};

template <class K, class Matrix>
SHOAL_DEVICE auto diagonal_of(const Crew<K>& crew, const Matrix& triangle) {
  if constexpr (K::unit) {
    return UnitDiagonal{};
  } else {
    return share_diagonal(crew, triangle, crew.template notes<TriangleNotes<K>>().diagonal);
  }
}

template <class K>
SHOAL_DEVICE void trsm_block(const Arguments& arguments) {
  const auto alpha = converted<typename K::Element>(arguments.alpha);
  const Crew<K> crew;
  const auto stored = read_only_matrix(crew, arguments);
  await_entries<K>();
  const Applied<K::op, decltype(stored)> triangle{stored};
  const auto diagonal = diagonal_of(crew, triangle);
  BlockSides<K> sides(crew, arguments);
  do {
    const auto strip = sides.strip();
    sides.fetch();
    await_entries<K>();
    for_each_entry<false>(crew, strip, [&](int i, int j, int di, int dj) {
      auto& entry = strip.from(i, j).entry(di, dj);
      entry = scaled(entry, alpha);
    });
    Crew<K>::barrier();
    if (!is_zero(alpha)) {
      if constexpr (K::triangle == Triangle::lower) {
        sweep_down(crew, triangle, diagonal, NoExchanges{}, strip);
      } else {
        sweep_up(crew, triangle, diagonal, strip);
      }
    }
    sides.store(false);
  } while (sides.next());
}

}  // namespace shoal::device
