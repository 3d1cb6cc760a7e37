// getrs by a block: solves op(A) X = B from the factors and pivots of A = P L U, as getrs.cuh does.
//
// The factors are copied on chip if K::strip says so, and are otherwise read where they lie.
#pragma once

#include "block_sides.cuh"
#include "op.cuh"
#include "pivots.cuh"
#include "sweep.cuh"

namespace shoal::device {

template <class K>
struct SolveNotes {
  Divisor<typename K::Element> diagonal[K::n];
  int origins[K::n];
};

// Follows each row back through the exchanges. Those after its own cannot have moved it.
template <class K>
SHOAL_DEVICE void find_origins(const Crew<K>& crew, const int* pivots, int* origins) {
  for (int i = crew.thread; i < K::n; i += K::threads) {
    int row = i;
    SHOAL_UNROLL_BY(8)
    for (int k = smaller(i | (warp_lanes - 1), K::n - 1); k >= 0; --k)
      row = before_exchange(row, k, pivots[k]);
    origins[i] = within_system<K::n>(row);
  }
}

template <class K>
SHOAL_DEVICE void getrs_block(const Arguments& arguments) {
  const Crew<K> crew;
  const auto stored = read_only_matrix(crew, arguments);
  auto& kept = crew.template notes<SolveNotes<K>>();
  find_origins(crew, own_pivots<K>(arguments), kept.origins);
  await_entries<K>();
  const Applied<K::op, decltype(stored)> factors{stored};
  const auto diagonal = share_diagonal(crew, factors, kept.diagonal);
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
