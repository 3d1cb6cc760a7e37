// gesv by a block: solves A X = B. With K::writes_factors it also leaves what getrf would; otherwise A is
// only read, and factors that do not fit on chip go to the workspace.
#pragma once

#include "block/warp_substitution.cuh"
#include "lu/condition_block.cuh"

namespace shoal::device {

// A few right-hand sides ride through the elimination as further columns.
template <class K, class Real>
SHOAL_DEVICE void gesv_carried(const Block<K>& block, const Arguments& arguments, Condition<Real> condition) {
  const auto a = own_matrix<K>(arguments);
  const BlockRhs<K> rhs(block, arguments);
  const auto matrix = Strip<K, K::n + K::rhs_width>::at(block, 0, 0, K::n + K::rhs_width);
  // A shift or a scaling waits for the copies, so they must all have started.
  constexpr bool waits = K::form == Form::shifted || K::equilibrates;
  if constexpr (waits) rhs.fetch();
  fetch_strip(block, matrix.template leading<K::n>(), a);
  if constexpr (!waits) rhs.fetch();
  await_entries<K>();
  scale_rhs(block, rhs.strip(), Scales::rows);
  const int info = factor_whole(block, matrix, arguments);
  report_info(block, arguments, info);
  if (block.warp == 0) substitute_in_one_warp(matrix, rhs.strip(), [](auto entry) { return entry; });
  if constexpr (keeps_in_order<K>) Block<K>::barrier();
  if constexpr (K::writes_factors) keep_factors(block, matrix, arguments);
  Block<K>::barrier();
  scale_rhs(block, rhs.strip(), Scales::columns);
  rhs.store(info != 0);
  report_rcond(block, arguments, condition, matrix, info);
}

template <class K, class Real>
SHOAL_DEVICE void gesv_substituted(const Block<K>& block, const Arguments& arguments,
                                   Condition<Real> condition) {
  with_factors(block, arguments, [&](const auto& factors, int info) {
    report_info(block, arguments, info);
    const auto diagonal = share_diagonal(block, factors, divisors_in<typename K::Diagonal>(block));
    BlockRhs<K> rhs(block, arguments);
    do {
      rhs.fetch();
      await_entries<K>();
      scale_rhs(block, rhs.strip(), Scales::rows);
      substitute_down(block, factors, UnitDiagonal{}, exchanges_of(block), rhs.strip());
      substitute_up(block, factors, diagonal, rhs.strip());
      scale_rhs(block, rhs.strip(), Scales::columns);
      rhs.store(info != 0);
    } while (rhs.next());
    if constexpr (K::writes_factors) keep_factors(block, factors, arguments);
    report_rcond(block, arguments, condition, factors, info);
  });
}

template <class K>
SHOAL_DEVICE void gesv_block(const Arguments& arguments) {
  const Block<K> block;
  if constexpr (K::equilibrates) find_exponents(block, formed_matrix<K>(arguments));
  if constexpr (!K::carries_rhs) {
    gesv_substituted(block, arguments, condition_of(block, arguments));
  } else {
    gesv_carried(block, arguments, condition_of(block, arguments));
  }
}

}  // namespace shoal::device
