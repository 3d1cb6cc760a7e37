// potrf, potrs and posv by a block, with the contracts of cholesky/team.cuh.
//
// A factorisation always works on a lower triangle. An upper one comes transposed (operands/layout.cuh),
// which makes it that of the conjugate matrix, whose solutions are the conjugates of the conjugate right-hand
// sides'.
#pragma once

#include "block/rhs.cuh"
#include "block/substitution.cuh"
#include "block/workspace.cuh"
#include "cholesky/panels.cuh"
#include "cholesky/zeros.cuh"
#include "operands/op.cuh"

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

// The carried rows are now (inv(L) B)'. One warp finds the conjugate of X from them, in which lane 4 g + t
// sums every fourth term of a panel's column g.
template <class K>
SHOAL_DEVICE void substitute_carried(const Block<K>& block, const Trapezoid<K>& l,
                                     const Strip<K, K::rhs_width>& z) {
  using T = typename K::Element;
  const int g = block.lane / 4;
  const int t = block.lane % 4;
  SHOAL_UNROLL_BY(1)
  for (int k = (K::n - 1) / 8 * 8; k >= 0; k -= 8) {
    const int rows = K::n % 8 == 0 ? 8 : smaller(8, K::n - k);
    const int j = smaller(g, rows - 1);
    const T* const column = &l.panel(k).entry(0, j);
    const RealOf<T> reciprocal = SharedReciprocals<K>(block).values[k + j];
    T own[K::carried];
    SHOAL_UNROLL
    for (int c = 0; c < K::carried; ++c) own[c] = t == 0 ? column[K::n + c] : T{};
    in_groups<4, 4>(k + 8 + t, K::n, [&](int i, int di) {
      SHOAL_UNROLL
      for (int c = 0; c < K::carried; ++c) own[c] = minus_product(own[c], column[i + di], z.load(i + di, c));
    });
    SHOAL_UNROLL
    for (int c = 0; c < K::carried; ++c) own[c] = Team<4>::sum(own[c]);
    SHOAL_UNROLL
    for (int i = 7; i > 0; --i) {
      if (i >= rows) continue;
      const T factor = column[k + larger(i, j)];
      SHOAL_UNROLL
      for (int c = 0; c < K::carried; ++c) {
        const T known = Warp::broadcast(own[c] * reciprocal, 4 * i);
        if (j < i) own[c] = minus_product(own[c], factor, known);
      }
    }
    SHOAL_UNROLL
    for (int c = 0; c < K::carried; ++c) {
      if (t == 0 && g < rows) z.store(k + g, c, own[c] * reciprocal);
    }
    Warp::barrier();
  }
}

// Calls prepare(l) with A, and then solve(l, failed) with its factor.
template <class K, class Prepare, class Solve>
SHOAL_DEVICE void with_lower_factor(const Block<K>& block, const Arguments& arguments, Prepare prepare,
                                    Solve solve) {
  const auto use = [&](void* memory) {
    const Trapezoid<K> l{static_cast<typename K::Element*>(memory)};
    fetch_lower(block, l, own_matrix<K>(arguments));
    await_entries<K>();
    prepare(l);
    const int info = factor_lower(block, l);
    report_info(block, arguments, info);
    if constexpr (K::writes_factors) store_lower(block, l, own_factors<K>(arguments));
    clear_upper(block, arguments);
    solve(l, info != 0);
  };
  if constexpr (on_chip<K>) {
    use(block.shared);
  } else {
    const WorkspaceSlot<K> slot(block, arguments.workspace);
    use(slot.operand().data);
  }
}

template <class K>
SHOAL_DEVICE void potrf_block(const Arguments& arguments) {
  with_lower_factor(
      Block<K>{}, arguments, [](const auto& /*a*/) {}, [](const auto& /*l*/, bool /*failed*/) {});
}

template <class K>
SHOAL_DEVICE void posv_block(const Arguments& arguments) {
  const Block<K> block;
  if constexpr (!K::carries_rhs) {
    with_lower_factor(
        block, arguments, [](const auto& /*a*/) {},
        [&](const auto& l, bool failed) { solve_by_substitution<Op::none>(block, arguments, l, failed); });
  } else {
    // A few right-hand sides ride through the elimination as further rows, which are B'.
    const BlockRhs<K> rhs(block, arguments);
    const auto adjust = [](auto entry) { return K::A::transposed ? entry : conjugate(entry); };
    const auto for_each_side = [&](auto visit) {
      for_each_entry<false>(block, rhs.strip(), [&](int i, int j, int di, int dj) {
        visit(rhs.strip().entry(i + di, j + dj), i + di, j + dj);
      });
      Block<K>::barrier();
    };
    rhs.fetch();
    with_lower_factor(
        block, arguments,
        [&](const auto& a) {
          for_each_side([&](auto b, int i, int j) { a.entry(K::n + j, i) = adjust(b); });
        },
        [&](const auto& l, bool failed) {
          if (block.warp == 0) substitute_carried(block, l, rhs.strip());
          Block<K>::barrier();
          if constexpr (Parts<typename K::Element>::count == 2)
            for_each_side([&](auto& z, int /*i*/, int /*j*/) { z = adjust(z); });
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
