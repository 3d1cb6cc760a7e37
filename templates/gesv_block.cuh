// gesv by a block: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is
// only read, and factors that do not fit on chip go to the workspace.
#pragma once

#include "condition_block.cuh"
#include "warp_substitution.cuh"

namespace shoal::device {

// A few right-hand sides ride through the elimination as further columns.
template <class K, class Real>
SHOAL_DEVICE void gesv_carried(const Crew<K>& crew, const Arguments& arguments, Condition<Real> condition) {
  const auto a = own_matrix<K>(arguments);
  const BlockSides<K> sides(crew, arguments);
  const auto matrix = Strip<K, K::n + K::panel>::at(crew, 0, 0, K::n + K::panel);
  // A shift or a scaling waits for the copies, so they must all have started.
  constexpr bool waits = K::form == Form::shifted || K::equilibrates;
  if constexpr (waits) sides.fetch();
  fetch_strip(crew, matrix.template leading<K::n>(), a);
  if constexpr (!waits) sides.fetch();
  await_entries<K>();
  scale_sides(crew, sides.strip(), Scales::rows);
  const int info = factor_whole(crew, matrix, arguments);
  report_info(crew, arguments, info);
  if (crew.warp == 0) substitute_in_one_warp(matrix, sides.strip(), [](auto entry) { return entry; });
  if constexpr (K::writes_factors) store_factors(crew, matrix, own_factors<K>(arguments));
  Crew<K>::barrier();
  scale_sides(crew, sides.strip(), Scales::columns);
  sides.store(info != 0);
  report_rcond(crew, arguments, condition, matrix, info);
}

template <class K, class Real>
SHOAL_DEVICE void gesv_swept(const Crew<K>& crew, const Arguments& arguments, Condition<Real> condition) {
  with_factors(crew, arguments, [&](const auto& factors, int info) {
    report_info(crew, arguments, info);
    const auto diagonal = share_diagonal(crew, factors, crew.template notes<LuNotes<K>>().diagonal);
    BlockSides<K> sides(crew, arguments);
    do {
      sides.fetch();
      await_entries<K>();
      scale_sides(crew, sides.strip(), Scales::rows);
      sweep_down(crew, factors, UnitDiagonal{}, exchanges_of(crew), sides.strip());
      sweep_up(crew, factors, diagonal, sides.strip());
      scale_sides(crew, sides.strip(), Scales::columns);
      sides.store(info != 0);
    } while (sides.next());
    if constexpr (K::writes_factors) store_factors(crew, factors, own_factors<K>(arguments));
    report_rcond(crew, arguments, condition, factors, info);
  });
}

template <class K>
SHOAL_DEVICE void gesv_block(const Arguments& arguments) {
  const Crew<K> crew;
  if constexpr (K::equilibrates) find_exponents(crew, formed_matrix<K>(arguments));
  if constexpr (K::sweeps) {
    gesv_swept(crew, arguments, condition_of(crew, arguments));
  } else {
    gesv_carried(crew, arguments, condition_of(crew, arguments));
  }
}

}  // namespace shoal::device
