// potrf, potrs and posv by a block, with the contracts of cholesky/team.cuh.
//
// A factorisation always works on an upper triangle. A lower one comes transposed (operands/layout.cuh),
// which makes it that of the conjugate matrix, whose solutions are the conjugates of the conjugate right-hand
// sides'.
#pragma once

#include "block/residence.cuh"
#include "block/warp_substitution.cuh"
#include "cholesky/panels.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void conjugate_rhs(const Block<K>& block, const Strip<K, K::rhs_width>& rhs) {
  if constexpr (K::A::transposed && Parts<typename K::Element>::count == 2) {
    for_each_entry<false>(block, rhs, [&](int i, int j, int di, int dj) {
      auto& entry = rhs.from(i, j).entry(di, dj);
      entry = conjugate(entry);
    });
    Block<K>::barrier();
  }
}

// L L' X = B, where L is ToLower of the stored triangle.
template <Op ToLower, class K, class Stored>
SHOAL_DEVICE void solve_by_substitution(const Block<K>& block, const Arguments& arguments,
                                        const Stored& stored, bool failed) {
  const SharedReciprocals<K> diagonal(block);
  const Applied<ToLower, Stored> lower{stored};
  const Applied<ToLower == Op::none ? Op::adjoint : Op::none, Stored> upper{stored};
  BlockRhs<K> rhs(block, arguments);
  do {
    rhs.fetch();
    await_entries<K>();
    conjugate_rhs(block, rhs.strip());
    substitute_down(block, lower, diagonal, NoExchanges{}, rhs.strip());
    substitute_up(block, upper, diagonal, rhs.strip());
    conjugate_rhs(block, rhs.strip());
    rhs.store(failed);
  } while (rhs.next());
}

// Calls solve(strip, failed) with the factor.
template <int Carried, class K, class Prepare, class Solve>
SHOAL_DEVICE void with_upper_factor(const Block<K>& block, const Arguments& arguments, Prepare prepare,
                                    Solve solve) {
  with_resident<Carried>(block, arguments, [&](const auto& strip) {
    prepare();
    const int info = factor_upper(block, strip);
    report_info(block, arguments, info);
    if constexpr (K::writes_factors)
      store_strip(block, strip.template leading<K::n>(), own_factors<K>(arguments));
    solve(strip, info != 0);
  });
}

template <class K>
SHOAL_DEVICE void potrf_block(const Arguments& arguments) {
  with_upper_factor<0>(
      Block<K>{}, arguments, [] {}, [](const auto& /*u*/, bool /*failed*/) {});
}

template <class K>
SHOAL_DEVICE void posv_block(const Arguments& arguments) {
  const Block<K> block;
  if constexpr (!K::carries_rhs) {
    with_upper_factor<0>(
        block, arguments, [] {},
        [&](const auto& u, bool failed) { solve_by_substitution<Op::adjoint>(block, arguments, u, failed); });
  } else {
    // A few right-hand sides ride through the elimination as further columns.
    const BlockRhs<K> rhs(block, arguments);
    rhs.fetch();
    with_upper_factor<K::rhs_width>(
        block, arguments, [&] { conjugate_rhs(block, rhs.strip()); },
        [&](const auto& u, bool failed) {
          if (block.warp == 0)
            substitute_in_one_warp(u, rhs.strip(), [](auto entry) { return real_part(entry); });
          Block<K>::barrier();
          conjugate_rhs(block, rhs.strip());
          rhs.store(failed);
        });
  }
}

template <class K>
SHOAL_DEVICE void potrs_block(const Arguments& arguments) {
  const Block<K> block;
  const auto stored = read_only_matrix(block, arguments);
  await_entries<K>();
  const SharedReciprocals<K> diagonal(block);
  for (int i = block.thread; i < K::n; i += K::threads) diagonal.values[i] = 1 / real_part(stored.load(i, i));
  solve_by_substitution<K::op>(block, arguments, stored, false);
}

}  // namespace shoal::device
