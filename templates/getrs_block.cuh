// getrs by a block: solves op(A) X = B from the factors and pivots of A = P L U, as getrs.cuh does.
//
// The factors are copied on chip if K::strip says so, and are otherwise read where they lie.
#pragma once

#include "block_sides.cuh"
#include "op.cuh"
#include "origins_block.cuh"
#include "sweep.cuh"

namespace shoal::device {

template <class K>
struct SolveNotes {
  Divisor<typename K::Element> diagonal[K::n];
  int origins[K::n];
};

template <class K>
SHOAL_DEVICE void getrs_block(const Arguments& arguments) {
  using T = typename K::Element;
  const Crew<K> crew;
  const auto stored = read_only_matrix(crew, arguments);
  auto& kept = crew.template notes<SolveNotes<K>>();
  find_origins(crew, arguments, kept.origins);
  const bool valid = first_invalid_pivot(crew, arguments) == 0;
  await_entries<K>();
  const Applied<K::op, decltype(stored)> factors{stored};
  const auto diagonal = share_diagonal(crew, factors, kept.diagonal);
  // Every entry of X is divided by one of these.
  for (int i = crew.thread; !valid && i < K::n; i += K::threads)
    kept.diagonal[i] = Divisor<T>::in_range(not_a_number<T>());
  BlockSides<K> sides(crew, arguments);
  do {
    if constexpr (K::op == Op::none) {
      sides.fetch(kept.origins);
      await_entries<K>();
      sweep_down(crew, factors, UnitDiagonal{}, NoExchanges{}, sides.strip());
      sweep_up(crew, factors, diagonal, sides.strip());
      sides.store(false);
    } else {
      sides.fetch();
      await_entries<K>();
      sweep_down(crew, factors, diagonal, NoExchanges{}, sides.strip());
      sweep_up(crew, factors, UnitDiagonal{}, sides.strip());
      sides.store(false, kept.origins);
    }
  } while (sides.next());
}

}  // namespace shoal::device
