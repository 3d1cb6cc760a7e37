// potrf and posv by one warp, with the contracts of cholesky/team.cuh and the transposition of an upper
// triangle that cholesky/block.cuh has.
//
// A panel of eight columns comes from global memory straight into accumulators, while the one before it is
// being factored. The tensor cores take the earlier panels from it, and then make each of its own steps as a
// product that has one term. Only a step's pivot passes between lanes.
//
// The matrix is cut into squares of order 8, and the identity pads the last ones. Lane 4 g + t has columns t
// and t + 4 of a square's row g / 2 + 4 (g % 2). In that order a square serves as either operand of a product
// (base/chained_products.cuh). B' rides under each panel as one more square.
#pragma once

#include "base/chained_products.cuh"
#include "block/rhs.cuh"
#include "cholesky/pivots.cuh"
#include "cholesky/zeros.cuh"

namespace shoal::device {

template <class K>
class LeftLookingCholesky {
  using T = typename K::Element;
  using Pair = Pack<T, 2>;
  static constexpr int panels = (K::n + 7) / 8;
  static constexpr int squares = panels + (K::solves ? 1 : 0);  // in the first panel
  static constexpr int tiles = (squares + 1) / 2;
  // The latest panels, which stay in registers. With 7 or 8, more warps gain more than holding them would.
  static constexpr int held = panels <= 6 || (panels > 8 && panels <= 12) ? panels : 1;

  // A tile is two squares, counted from the bottom. Nothing touches those above the panel's diagonal.
  struct Panel {
    static SHOAL_CONSTEXPR int tile_of(int square) { return (square + squares % 2) / 2; }
    static SHOAL_CONSTEXPR bool is_lower_half(int square) { return (square + squares % 2) % 2 == 1; }

    SHOAL_DEVICE T& entry(int square, int e) {
      return at[tile_of(square)][(is_lower_half(square) ? 2 : 0) + e];
    }

    T at[tiles][4];
  };

 public:
  SHOAL_DEVICE explicit LeftLookingCholesky(const Arguments& arguments) : arguments_(arguments) {}

  SHOAL_DEVICE void run() {
    if constexpr (K::solves) BlockRhs<K>(block_, arguments_).fetch();
    load<0>();
    await_entries<K>();
    factor_from<0>();
    Warp::barrier();
    const int info = settle_pivots(block_, [&]([[maybe_unused]] int i, [[maybe_unused]] T root) {
      if constexpr (K::writes_factors) own_factors<K>(arguments_).store(i, i, root);
    });
    report_info(block_, arguments_, info);
    clear_upper(block_, arguments_);
    if constexpr (K::solves) {
      if constexpr (K::rhs_width == 1) {
        substitute_one();
      } else {
        substitute();
      }
      Warp::barrier();
      BlockRhs<K>(block_, arguments_).store(info != 0);
    }
  }

 private:
  SHOAL_DEVICE int t() const { return block_.lane % 4; }
  SHOAL_DEVICE int row() const { return block_.lane / 8 + block_.lane / 4 % 2 * 4; }
  SHOAL_DEVICE int column(int e) const { return t() + 4 * e; }

  // Of L, in shared memory. The pairs of its lanes are shuffled so that its transpose meets no bank conflict.
  SHOAL_DEVICE Pair* square(int i, int panel) const {
    return block_.template region<typename K::Factor, Pair[32 * panels * (panels + 1) / 2]>() +
           32 * (panel * (2 * panels - 1 - panel) / 2 + i);
  }
  static SHOAL_DEVICE int place(int lane) { return lane ^ (lane / 8 * 2); }
  SHOAL_DEVICE T transposed(const Pair* of, int e) const {
    return of[place(8 * t() + 4 * e + block_.lane / 8)].at[block_.lane / 4 % 2];
  }

  // Calls visit(e, entry) for the right-hand sides' entries that this lane has beside a panel.
  template <class Visit>
  SHOAL_DEVICE void for_each_side(int panel, Visit visit) const {
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int i = 8 * panel + column(e);
      if (row() < K::rhs_width && (K::n % 8 == 0 || i < K::n))
        visit(e, reinterpret_cast<T*>(block_.shared)[row() * K::ld + i]);
    }
  }

  // Calls visit(entry, i, j, exists) for the square that is i rows under the panel's top, and its column j.
  template <int P, class Visit>
  SHOAL_DEVICE void for_each_entry(Visit visit) {
    SHOAL_UNROLL
    for (int each = 0; each < 2 * (panels - P); ++each) {
      const int i = each / 2 * 8;
      const int e = each % 2;
      const bool inside = 8 * P + i + 8 <= K::n || 8 * P + i + row() < K::n;
      visit(panels_[P].entry(P + each / 2, e), i, 4 * e, inside && (i > 0 || row() >= column(e)));
    }
  }

  template <int P>
  SHOAL_DEVICE void load() {
    const auto a = own_matrix<K>(arguments_);
    for_each_entry<P>([&](T& entry, int i, int j, bool exists) {
      entry = i == 0 && row() == t() + j ? 1 : 0;
      if (!exists) return;
      if constexpr (K::form == Form::stored) {
        entry = a.from(row(), t()).load(8 * P + i, 8 * P + j);
      } else {
        entry = a.load(8 * P + i + row(), 8 * P + j + t());
      }
    });
  }

  SHOAL_DEVICE void load_sides([[maybe_unused]] Panel& into, [[maybe_unused]] int panel) const {
    if constexpr (K::solves) {
      into.entry(panels, 0) = into.entry(panels, 1) = 0;
      for_each_side(panel, [&](int e, T b) { into.entry(panels, e) = b; });
    }
  }

  template <int P>
  SHOAL_DEVICE void factor_from() {
    if constexpr (P + 1 < panels) load<P + 1>();
    factor<P>();
    if constexpr (P + 1 < panels) factor_from<P + 1>();
  }

  template <int P>
  SHOAL_DEVICE void factor() {
    using F = Format<T>;
    Panel& panel = panels_[P];
    const bool on_diagonal = row() % 4 == t() && 8 * P + row() < K::n;
    const T own = pick(row() < 4, panel.entry(P, 0), panel.entry(P, 1));
    if (on_diagonal) SharedReciprocals<K>(block_).values[8 * P + row()] = own;
    // A pivot that is not negligible is near A's own diagonal entry. Far from 1, its multipliers could
    // overflow.
    constexpr unsigned reach = F::bias / 2 - 2 * F::digits;
    const bool is_far = high_word(own) - (F::bias - reach) * F::exponent_unit >= 2 * reach * F::exponent_unit;
    load_sides(panel, P);
    constexpr int parked = P > held ? P - held : 0;
    SHOAL_UNROLL_BY(panels <= 12 ? panels : 2)
    for (int earlier = 0; earlier < parked; ++earlier) {
      Panel l = fetch<P>(earlier);
      update<P>(l);
    }
    SHOAL_UNROLL
    for (int earlier = parked; earlier < P; ++earlier) update<P>(panels_[earlier]);
    if (warp_any(on_diagonal && is_far)) {
      eliminate<P, true>();
    } else {
      eliminate<P, false>();
    }
    if constexpr (K::solves) for_each_side(P, [&](int e, T& z) { z = panel.entry(panels, e); });
    SHOAL_UNROLL
    for (int s = K::solves ? P : P + 1; s < panels; ++s) {
      if (K::solves || s > P + held)
        square(s, P)[place(block_.lane)] = {{panel.entry(s, 0), panel.entry(s, 1)}};
    }
    if constexpr (K::writes_factors) {
      const auto l = own_factors<K>(arguments_).from(row(), t());
      for_each_entry<P>([&](T entry, int i, int j, bool exists) {
        if (exists) l.store(8 * P + i, 8 * P + j, entry);
      });
    }
  }

  // The squares of an earlier panel that face panel P.
  template <int P>
  SHOAL_DEVICE Panel fetch(int earlier) const {
    Panel l;
    load_sides(l, earlier);
    const Pair* const own = square(P, earlier) + place(block_.lane);
    SHOAL_UNROLL
    for (int s = P; s < panels; ++s) {
      const Pair pair = own[32 * (s - P)];
      l.entry(s, 0) = pair.at[0];
      l.entry(s, 1) = pair.at[1];
    }
    return l;
  }

  template <int P>
  SHOAL_DEVICE void update(Panel& l) {
    Panel& panel = panels_[P];
    const T facing[] = {-l.entry(P, 0), -l.entry(P, 1)};
    if constexpr (Panel::is_lower_half(P)) {
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e)
        multiply_add_8x8x4(panel.entry(P, 0), panel.entry(P, 1), l.entry(P, e), facing[e]);
    }
    SHOAL_UNROLL
    for (int p = Panel::tile_of(P + 1); p < tiles; ++p)
      add_product(panel.at[p], l.at[p], facing[0], facing[1]);
  }

  template <int P>
  SHOAL_DEVICE void scale(int e, T factor) {
    SHOAL_UNROLL
    for (int s = P; s < squares; ++s) panels_[P].entry(s, e) *= factor;
  }

  // A step takes the column q + 4 e from the later ones. If Far, it first divides that by the root of its
  // pivot.
  template <int P, bool Far>
  SHOAL_DEVICE void eliminate() {
    Panel& panel = panels_[P];
    T pivots[] = {1, 1};
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int columns = smaller(4, K::n - 8 * P - 4 * e);
      const int steps = Far || 4 * e + columns < smaller(8, K::n - 8 * P) ? columns : columns - 1;
      SHOAL_UNROLL_BY(1)
      for (int q = 0; q < steps; ++q) {
        const T pivot = Warp::broadcast(panel.entry(P, e), 9 * q + 4 * e);
        if (t() == q) pivots[e] = pivot;
        if constexpr (Far) scale<P>(e, t() == q ? any_inverse_root(pivot) : 1);
        subtract_column<P>(q, e, Far ? -1 : -near_reciprocal(pivot));
      }
      if (steps < columns && columns > 0) {
        const T pivot = Warp::broadcast(panel.entry(P, e), 9 * steps + 4 * e);
        if (t() == steps) pivots[e] = pivot;
      }
    }
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) {
      if (block_.lane < 4) pivots_of(block_)[8 * P + column(e)] = pivots[e];
      if constexpr (!Far) scale<P>(e, inverse_root(pivots[e]));
    }
  }

  // The other columns meet zeros, so an entry that is not finite spoils its own row. On and above the
  // diagonal that would spoil good pivots, so those entries are left out.
  template <int P>
  SHOAL_DEVICE void subtract_column(int q, int e, T factor) {
    Panel& panel = panels_[P];
    const bool is_under = t() == q && row() > q + 4 * e;
    const T under = is_under ? panel.entry(P, e) : 0;
    const T multiplier = is_under ? under * factor : 0;
    if constexpr (Panel::is_lower_half(P))
      multiply_add_8x8x4(panel.entry(P, 0), panel.entry(P, 1), under, multiplier);
    SHOAL_UNROLL
    for (int p = Panel::tile_of(P + 1); p < tiles; ++p) {
      T(&tile)[4] = panel.at[p];
      multiply_add_16x8x4(tile, p == Panel::tile_of(P) ? under : tile[e], tile[2 + e], multiplier);
    }
  }

  // L' x = z, for one right-hand side. A lane gathers its own terms of each panel's sums, until that panel's
  // turn.
  SHOAL_DEVICE void substitute_one() const {
    T* const z = reinterpret_cast<T*>(block_.shared);
    T sums[panels][2] = {};
    SHOAL_UNROLL
    for (int panel = panels - 1; panel >= 0; --panel) {
      const int g = block_.lane / 4;
      const int i = 8 * panel + row();
      const bool exists = 8 * panel + 8 <= K::n || i < K::n;
      const T reciprocal = exists ? SharedReciprocals<K>(block_).values[i] : 0;
      T x = exists ? z[i] : 0;
      if (panel + 1 < panels) {
        const T* const own = sums[panel];
        T sum = pick(g % 2 == 1, own[1], own[0]) +
                Warp::broadcast(pick(g % 2 == 1, own[0], own[1]), block_.lane ^ 4);
        sum += Warp::broadcast(sum, block_.lane ^ 8);
        sum += Warp::broadcast(sum, block_.lane ^ 16);
        x -= Warp::broadcast(sum, 4 * g + g / 2);
      }
      x *= reciprocal;
      SHOAL_UNROLL
      for (int j = 7; j > 0; --j) {
        if (8 * panel + j >= K::n) continue;
        const int holder = j % 4 * 8 + j / 4 * 4;
        const T l = square(panel, panel)[place(holder + g / 2)].at[g % 2] * reciprocal;
        const T known = Warp::broadcast(x, holder);
        if (row() < j) x = minus_product(x, l, known);
      }
      SHOAL_UNROLL
      for (int earlier = panel - 1; earlier >= 0; --earlier) {
        const Pair l = square(panel, earlier)[place(block_.lane)];
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e) sums[earlier][e] = plus_product(sums[earlier][e], l.at[e], x);
      }
      Warp::barrier();
      if (exists && t() == 0) z[i] = x;
    }
  }

  // X' L = Z', from the last panel to the first.
  SHOAL_DEVICE void substitute() const {
    SHOAL_UNROLL_BY(1)
    for (int panel = panels - 1; panel >= 0; --panel) {
      T sums[2][2] = {};
      for_each_side(panel, [&](int e, T z) { sums[0][e] = z; });
      SHOAL_UNROLL_BY(2)
      for (int later = panels - 1; later > panel; --later) {
        T known[2] = {};
        for_each_side(later, [&](int e, T x) { known[e] = x; });
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e)
          multiply_add_8x8x4(sums[e][0], sums[e][1], known[e], -transposed(square(later, panel), e));
      }
      T x[] = {sums[0][0] + sums[1][0], sums[0][1] + sums[1][1]};
      T reciprocals[2];
      SHOAL_UNROLL
      for (int e = 1; e >= 0; --e) {
        const int j = 8 * panel + column(e);
        reciprocals[e] = K::n % 8 == 0 || j < K::n ? SharedReciprocals<K>(block_).values[j] : 0;
        const T l = row() < column(e) ? -transposed(square(panel, panel), e) * reciprocals[e] : 0;
        SHOAL_UNROLL
        for (int q = 3; q >= 1 - e; --q) multiply_add_8x8x4(x[0], x[1], x[e], t() == q ? l : 0);
      }
      for_each_side(panel, [&](int e, T& z) { z = x[e] * reciprocals[e]; });
    }
  }

  const Arguments& arguments_;
  Block<K> block_;
  Panel panels_[panels];
};

template <class K>
SHOAL_DEVICE void cholesky_left_looking(const Arguments& arguments) {
  LeftLookingCholesky<K>(arguments).run();
}

}  // namespace shoal::device
