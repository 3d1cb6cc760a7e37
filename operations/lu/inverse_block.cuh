// inverse and getri by a block, with the contracts of lu/inverse.cuh.
#pragma once

#include "block/residence.cuh"
#include "lu/block.cuh"
#include "lu/invert_block.cuh"
#include "lu/origins_block.cuh"

namespace shoal::device {

// Needs the origins in their region. A failed system keeps its A, and a separate X gets NaN. Returns what
// invert does.
template <class K, class Factors>
SHOAL_DEVICE auto store_inverse(const Block<K>& block, const Arguments& arguments, const Factors& factors,
                                int info) {
  using T = typename K::Element;
  const auto x = own_view<K, typename K::X>(arguments, arguments.operands[K::At::x]);
  report_info(block, arguments, info);
  if (info == 0) {
    const int* const origins = origins_in(block);
    return invert(block, arguments, factors, RealOf<T>{1}, [&](const auto& strip) {
      for_each_entry<!InMemory<K, typename K::X>::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
        x.store(j + dj, origins[i + di], strip.from(i, j).load(di, dj));
      });
    });
  }
  if (K::form == Form::assembled ||
      x.address() != own_view<K, typename K::A>(arguments, arguments.operands[K::At::a]).address()) {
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
    note_origins(block, origins_in(block));
    order_factors(block, factors);
    [[maybe_unused]] const auto norm = store_inverse(block, arguments, factors, info);
    if constexpr (K::rcond) {
      if (block.thread == 0)
        report_number(arguments.operands[K::At::rcond], own_number<K>(arguments),
                      condition.reciprocal(norm, 1, info));
    }
  });
}

template <class K>
SHOAL_DEVICE void getri_block(const Arguments& arguments) {
  const Block<K> block;
  auto& votes = block.template region<typename K::Votes, typename Block<K>::Votes>();
  find_origins(block, arguments, origins_in(block));
  with_resident(block, arguments, [&](const auto& factors) {
    const int invalid = first_invalid_pivot(block, arguments);
    const int negligible = block.first_where(votes, [&](int k) { return is_negligible(factors, k); });
    store_inverse(block, arguments, factors, invalid != 0 ? invalid : negligible);
  });
}

}  // namespace shoal::device
