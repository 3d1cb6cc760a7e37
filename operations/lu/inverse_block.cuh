// inverse and getri by a block, with the contracts of lu/inverse.cuh.
#pragma once

#include "block/residence.cuh"
#include "lu/block.cuh"
#include "lu/invert_block.cuh"
#include "lu/origins_block.cuh"

namespace shoal::device {

// Needs the origins in the notes. A failed system keeps its A, and a separate X gets NaN. Returns what invert
// does.
template <class K, class Factors>
SHOAL_DEVICE auto store_inverse(const Block<K>& block, const Arguments& arguments, const Factors& factors,
                                int info) {
  using T = typename K::Element;
  const auto x = own_view<K, typename K::X>(arguments, arguments.x);
  report_info(block, arguments, info);
  if (info == 0) {
    const int* const origins = inverse_notes(block).origins;
    return invert(block, factors, RealOf<T>{1}, [&](const auto& strip) {
      for_each_entry<!InMemory<K, typename K::X>::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
        x.store(j + dj, origins[i + di], strip.from(i, j).load(di, dj));
      });
    });
  }
  if (K::form == Form::assembled ||
      x.address() != own_view<K, typename K::A>(arguments, arguments.a).address()) {
    SHOAL_UNROLL_BY(1)
    for (int e = block.thread; e < K::n * K::n; e += K::threads)
      x.store(e % K::n, e / K::n, not_a_number<T>());
  }
  return RealOf<T>{0};
}

template <class K>
SHOAL_DEVICE void inverse_block(const Arguments& arguments) {
  const Block<K> block;
  const auto condition = condition_of(block, arguments);
  with_factors(block, arguments, [&](const auto& factors, int info) {
    note_origins(block, inverse_notes(block).origins);
    order_factors(block, factors);
    [[maybe_unused]] const auto norm = store_inverse(block, arguments, factors, info);
    if (K::rcond && block.thread == 0)
      report_number(arguments.rcond, own_number<K>(arguments), condition.reciprocal(norm, 1, info));
  });
}

template <class K>
SHOAL_DEVICE void getri_block(const Arguments& arguments) {
  const Block<K> block;
  InverseNotes<K>& notes = inverse_notes(block);
  find_origins(block, arguments, notes.origins);
  with_resident(block, arguments, notes.workspace_slot, [&](const auto& factors) {
    const int invalid = first_invalid_pivot(block, arguments);
    const int negligible = block.first_where(notes.votes, [&](int k) { return is_negligible(factors, k); });
    store_inverse(block, arguments, factors, invalid != 0 ? invalid : negligible);
  });
}

}  // namespace shoal::device
