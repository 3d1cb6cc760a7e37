// Blocked A = U' U of a strip's upper triangle, right-looking. For each panel, a few lanes factor the
// diagonal block, a thread takes each later column through it, and all update the triangle that is left.
//
// Whatever lies below the diagonal is never used, though tiles that cross it write there.
#pragma once

#include "block/substitution.cuh"
#include "cholesky/in_registers.cuh"
#include "operands/op.cuh"

namespace shoal::device {

// Of the factor's diagonal, in shared memory. Before that they are A's diagonal itself.
template <class K>
struct SharedReciprocals {
  using T = typename K::Element;

  SHOAL_DEVICE explicit SharedReciprocals(const Block<K>& block)
      : values(block.template region<typename K::Reciprocals, RealOf<T>[K::n]>()) {}

  SHOAL_DEVICE T divide(T entry, int i) const { return entry * values[i]; }

  RealOf<T>* values;
};

template <class K>
struct DiagonalBlock : KernelDefaults {
  using Element = typename K::Element;
  static constexpr int m = K::panel_width;
  static constexpr int n = K::panel_width;
  static constexpr int lanes = K::panel_width;
  static constexpr bool writes_factors = true;
};

// By one warp, whose teams all do the same. A narrow last panel is filled out with the identity.
template <class K, int Most>
SHOAL_DEVICE int factor_diagonal_block(const Block<K>& block, const Strip<K, Most>& strip, int k) {
  using T = typename K::Element;
  const int j = block.lane % K::panel_width;
  const bool inside = k + j < K::n;
  T* const column = strip.column(k + j) + k;
  Cholesky<DiagonalBlock<K>> corner;
  SHOAL_UNROLL
  for (int i = 0; i < K::panel_width; ++i)
    corner.a[i][0] = inside && i <= j ? conjugate(column[i]) : i == j ? one<T>() : T{};
  auto* const reciprocals = SharedReciprocals<K>(block).values;
  const int info = corner.factor({inside ? high_word(reciprocals[k + j]) : 0});
  Warp::barrier();
  if (inside && block.lane < K::panel_width) {
    reciprocals[k + j] = corner.reciprocals[0];
    SHOAL_UNROLL
    for (int i = 0; i < K::panel_width; ++i) {
      if (i <= j) column[i] = conjugate(corner.a[i][0]);
    }
  }
  return info == 0 ? 0 : k + info;
}

// The warps take runs of tiles in turn. Each row of tiles starts at the diagonal.
//
// With K::look_ahead the first warp takes only the next diagonal block, which it can then factor while the
// others do the rest.
template <class K, int Most, class Factors>
SHOAL_DEVICE void update_upper(const Block<K>& block, const Factors& l, int k, const Strip<K, Most>& strip) {
  using Tile = TileFor<K, true, Most, 1>;
  constexpr int ahead = K::look_ahead ? 1 : 0;
  constexpr unsigned workers = Block<K>::warps - ahead;
  constexpr int run = workers <= 2 ? Most : 32;
  const int next = k + K::panel_width;
  if (block.warp < ahead)
    return Tile::apply(l, k, {next, K::n}, strip.column(next), smaller(K::panel_width, strip.end - next));
  unsigned turn = 0;
  SHOAL_UNROLL_BY(1)
  for (int i = next; i < K::n; i += Tile::rows) {
    SHOAL_UNROLL_BY(1)
    for (int j = i == next ? i + ahead * K::panel_width : i; j < strip.end; j += run) {
      // The rows get shorter, so the order of the warps goes back and forth.
      const unsigned place = turn++ % (2 * workers);
      if (smaller(place, 2 * workers - 1 - place) != static_cast<unsigned>(block.warp - ahead)) continue;
      Tile::apply(l, k, {i, K::n}, strip.column(j), smaller(run, strip.end - j));
    }
  }
}

// Columns past the matrix's own are right-hand sides, which take part as they would in a substitute_down.
// Returns info, for every thread.
template <class K, int Most>
SHOAL_DEVICE int factor_upper(const Block<K>& block, const Strip<K, Most>& strip) {
  const SharedReciprocals<K> diagonal(block);
  int& shared_info = block.template region<typename K::Info, int>();
  const Applied<Op::adjoint, Strip<K, Most>> l{strip};
  if (block.warp == 0) {
    for (int i = block.lane; i < K::n; i += warp_lanes) diagonal.values[i] = real_part(strip.load(i, i));
    Warp::barrier();
  }
  int info = 0;
  SHOAL_UNROLL_BY(1)
  for (int k = 0;; k += K::panel_width) {
    if (block.warp == 0) {
      const int found = factor_diagonal_block(block, strip, k);
      if (info == 0) info = found;
      if (k == last_panel<K> && block.lane == 0) shared_info = info;
    }
    Block<K>::barrier();
    solve_triangle<Triangle::lower>(block, l, diagonal, NoExchanges{}, k,
                                    strip.from_column(smaller(k + K::panel_width, K::n)));
    if (k == last_panel<K>) return shared_info;
    update_upper(block, l, k, strip);
    if constexpr (K::look_ahead) {
      Warp::barrier();
    } else {
      Block<K>::barrier();
    }
  }
}

}  // namespace shoal::device
