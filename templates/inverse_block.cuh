// inverse and getri by a block, with the contracts of inverse.cuh.
#pragma once

#include "invert_block.cuh"
#include "lu_block.cuh"
#include "origins_block.cuh"
#include "residence.cuh"

namespace shoal::device {

// Needs the origins in the notes. A failed system keeps its A, and a separate X gets NaN. Returns what invert
// does.
template <class K, class Factors>
SHOAL_DEVICE auto store_inverse(const Crew<K>& crew, const Arguments& arguments, const Factors& factors,
                                int info) {
  using T = typename K::Element;
  const auto x = own_view<K, typename K::X>(arguments, arguments.x);
  report_info(crew, arguments, info);
  if (info == 0) {
    const int* const origins = inverse_notes(crew).origins;
    return invert(crew, factors, RealOf<T>{1}, [&](const auto& strip) {
      for_each_entry<!InMemory<K, typename K::X>::by_rows>(crew, strip, [&](int i, int j, int di, int dj) {
        x.store(j + dj, origins[i + di], strip.from(i, j).load(di, dj));
      });
    });
  }
  if (K::form == Form::assembled ||
      x.address() != own_view<K, typename K::A>(arguments, arguments.a).address()) {
    SHOAL_UNROLL_BY(1)
    for (int e = crew.thread; e < K::n * K::n; e += K::threads)
      x.store(e % K::n, e / K::n, not_a_number<T>());
  }
  return RealOf<T>{0};
}

template <class K>
SHOAL_DEVICE void inverse_block(const Arguments& arguments) {
  const Crew<K> crew;
  const auto condition = condition_of(crew, arguments);
  with_factors(crew, arguments, [&](const auto& factors, int info) {
    note_origins(crew, inverse_notes(crew).origins);
    order_factors(crew, factors);
    [[maybe_unused]] const auto norm = store_inverse(crew, arguments, factors, info);
    if (K::rcond && crew.thread == 0)
      report_number(arguments.rcond, own_number<K>(arguments), condition.reciprocal(norm, 1, info));
  });
}

template <class K>
SHOAL_DEVICE void getri_block(const Arguments& arguments) {
  const Crew<K> crew;
  InverseNotes<K>& notes = inverse_notes(crew);
  find_origins(crew, arguments, notes.origins);
  with_resident(crew, arguments, notes.workspace_slot, [&](const auto& factors) {
    const int invalid = first_invalid_pivot(crew, arguments);
    const int negligible = crew.first_where(notes.votes, [&](int k) { return is_negligible(factors, k); });
    store_inverse(crew, arguments, factors, invalid != 0 ? invalid : negligible);
  });
}

}  // namespace shoal::device
