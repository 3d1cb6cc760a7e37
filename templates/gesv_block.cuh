// gesv by a block: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is
// only read, and factors that do not fit on chip go to the workspace.
#pragma once

#include "lu_block.cuh"
#include "streamed.cuh"
#include "workspace.cuh"

namespace shoal::device {

// So few columns would leave most of a sweep_up's threads idle, and pay for all of its barriers.
template <class K, class Factors>
SHOAL_DEVICE void substitute_in_one_warp(const Factors& factors, const Strip<K, K::panel>& sides) {
  using Held = Rows<K::n, Warp>;
  using Entries = Column<typename K::Element, Held::slots>;
  Entries diagonal;
  Entries x[K::panel];
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    diagonal[r] = factors.load(Held::row(r), Held::row(r));
    SHOAL_UNROLL
    for (int j = 0; j < K::panel; ++j) x[j][r] = sides.load(Held::row(r), j);
  }
  substitute_streamed<Held, K::panel, Held::slots <= 2 ? 8 : 4, Triangle::upper, true>(factors,
                                                                                       Diagonal(diagonal), x);
  Warp::barrier();
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) {
    SHOAL_UNROLL
    for (int j = 0; j < K::panel; ++j) {
      if (Held::holds(r)) sides.column(j)[Held::number(r)] = x[j][r];
    }
  }
}

// A few right-hand sides ride through the elimination as further columns.
template <class K, class A>
SHOAL_DEVICE void gesv_carried(const Crew<K>& crew, const Arguments& arguments, const A& a) {
  const BlockSides<K> sides(crew, arguments);
  const auto matrix = Strip<K, K::n + K::panel>::at(crew, 0, 0, K::n + K::panel);
  fetch_strip(crew, matrix.template leading<K::n>(), a);
  sides.fetch();
  await_entries<K>();
  factor_strip(crew, matrix, arguments);
  const int info = first_zero_pivot(crew, matrix);
  report_info(crew, arguments, info);
  if (crew.warp == 0) substitute_in_one_warp(matrix, sides.strip());
  if constexpr (K::writes_factors) store_factors(crew, matrix, a);
  Crew<K>::barrier();
  sides.store(info != 0);
}

template <class K, class Factors, class A>
SHOAL_DEVICE void gesv_from(const Crew<K>& crew, const Arguments& arguments, const Factors& factors,
                            const A& a) {
  const int info = first_zero_pivot(crew, factors);
  report_info(crew, arguments, info);
  const auto diagonal = share_diagonal(crew, factors, crew.template notes<LuNotes<K>>().diagonal);
  BlockSides<K> sides(crew, arguments);
  do {
    sides.fetch();
    await_entries<K>();
    sweep_down(crew, factors, UnitDiagonal{}, exchanges_of(crew), sides.strip());
    sweep_up(crew, factors, diagonal, sides.strip());
    sides.store(info != 0);
  } while (sides.next());
  if constexpr (K::writes_factors) store_factors(crew, factors, a);
}

template <class K>
SHOAL_DEVICE void gesv_block(const Arguments& arguments) {
  const Crew<K> crew;
  const InMemory<K, typename K::A> a(arguments.a, own_system(arguments));
  if constexpr (!K::sweeps) {
    gesv_carried(crew, arguments, a);
  } else if constexpr (on_chip<K>) {
    const auto matrix = Strip<K, K::n>::at(crew, 0, 0, K::n);
    fetch_strip(crew, matrix, a);
    await_entries<K>();
    factor_strip(crew, matrix, arguments);
    gesv_from(crew, arguments, matrix, a);
  } else if constexpr (K::writes_factors) {
    factor_in_strips(crew, a, a, arguments);
    gesv_from(crew, arguments, a, a);
  } else {
    const WorkspaceSlot<K> slot(crew, arguments.workspace, crew.template notes<LuNotes<K>>().workspace_slot);
    const InMemory<K, typename K::Home> home(slot.operand(), 0);
    factor_in_strips(crew, a, home, arguments);
    gesv_from(crew, arguments, home, a);
  }
}

}  // namespace shoal::device
