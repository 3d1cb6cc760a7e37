// potrf and posv by one warp, with the contracts of cholesky/team.cuh and the transposition of an upper
// triangle that cholesky/block.cuh has.
//
// A panel of eight columns comes from global memory straight into accumulators, while the one before it is
// being factored. The tensor cores take the earlier panels from it, and then make each of its own steps as a
// product that has one term. Only a step's pivot passes between lanes.
//
// The matrix is cut into squares of order 8, and the identity pads the last ones. Lane 4 g + t has columns t
// and t + 4 of a square's row g / 2 + 4 (g % 2). In that order a square serves as either operand of a product
// (base/chained_products.cuh). B' rides above each panel as one more square.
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
  static constexpr int diagonal = K::solves ? 1 : 0;  // that square's place in a panel

  // Panel number P. A tile is two squares.
  template <int P>
  struct Panel {
    static constexpr int squares = diagonal + panels - P;
    static constexpr int tiles = (squares + 1) / 2;

    SHOAL_DEVICE T& entry(int square, int e) { return at[square / 2][square % 2 * 2 + e]; }

    T at[tiles][4] = {};
  };

 public:
  SHOAL_DEVICE explicit LeftLookingCholesky(const Arguments& arguments) : arguments_(arguments) {}

  SHOAL_DEVICE void run() {
    if constexpr (K::solves) BlockRhs<K>(block_, arguments_).fetch();
    Panel<0> first = load<0>();
    await_entries<K>();
    factor_from(first);
    Warp::barrier();
    const int info = settle_pivots(block_, [&]([[maybe_unused]] int i, [[maybe_unused]] T root) {
      if constexpr (K::writes_factors) own_factors<K>(arguments_).store(i, i, root);
    });
    report_info(block_, arguments_, info);
    clear_upper(block_, arguments_);
    if constexpr (K::solves) {
      substitute();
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
  SHOAL_DEVICE void for_each_entry(Panel<P>& panel, Visit visit) const {
    SHOAL_UNROLL
    for (int each = 0; each < 2 * (panels - P); ++each) {
      const int i = each / 2 * 8;
      const int e = each % 2;
      const bool inside = 8 * P + i + 8 <= K::n || 8 * P + i + row() < K::n;
      visit(panel.entry(diagonal + each / 2, e), i, 4 * e, inside && (i > 0 || row() >= column(e)));
    }
  }

  template <int P>
  SHOAL_DEVICE Panel<P> load() const {
    Panel<P> panel;
    const auto a = own_matrix<K>(arguments_);
    for_each_entry(panel, [&](T& entry, int i, int j, bool exists) {
      entry = i == 0 && row() == t() + j ? 1 : 0;
      if (!exists) return;
      if constexpr (K::form == Form::stored) {
        entry = a.from(row(), t()).load(8 * P + i, 8 * P + j);
      } else {
        entry = a.load(8 * P + i + row(), 8 * P + j + t());
      }
    });
    return panel;
  }

  template <int P>
  SHOAL_DEVICE void factor_from(Panel<P>& panel) {
    if constexpr (P + 1 < panels) {
      Panel<P + 1> next = load<P + 1>();
      factor(panel);
      factor_from(next);
    } else {
      factor(panel);
    }
  }

  template <int P>
  SHOAL_DEVICE void factor(Panel<P>& panel) {
    if (row() % 4 == t() && 8 * P + row() < K::n) {
      SharedReciprocals<K>(block_).values[8 * P + row()] =
          pick(row() < 4, panel.entry(diagonal, 0), panel.entry(diagonal, 1));
    }
    if constexpr (K::solves) for_each_side(P, [&](int e, T b) { panel.entry(0, e) = b; });
    SHOAL_UNROLL_BY(P > 3 && Panel<P>::tiles <= 3 ? 2 : 1)
    for (int earlier = 0; earlier < P; ++earlier) update(panel, earlier);
    T divisors[] = {1, 1};
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) {
      SHOAL_UNROLL_BY(1)
      for (int q = 0; q < smaller(4, K::n - 8 * P - 4 * e); ++q) step(panel, q, e, divisors[e]);
    }
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) scale(panel, e, inverse_root(divisors[e]));
    if constexpr (K::solves) for_each_side(P, [&](int e, T& z) { z = panel.entry(0, e); });
    SHOAL_UNROLL
    for (int s = K::solves ? 0 : 1; s < panels - P; ++s)
      square(P + s, P)[place(block_.lane)] = {{panel.entry(diagonal + s, 0), panel.entry(diagonal + s, 1)}};
    if constexpr (K::writes_factors) {
      const auto l = own_factors<K>(arguments_).from(row(), t());
      for_each_entry(panel, [&](T entry, int i, int j, bool exists) {
        if (exists) l.store(8 * P + i, 8 * P + j, entry);
      });
    }
  }

  template <int P>
  SHOAL_DEVICE void update(Panel<P>& panel, int earlier) const {
    Panel<P> l;
    if constexpr (K::solves) for_each_side(earlier, [&](int e, T z) { l.entry(0, e) = z; });
    const Pair* const own = square(P, earlier) + place(block_.lane);
    SHOAL_UNROLL
    for (int s = 0; s < panels - P; ++s) {
      const Pair pair = own[32 * s];
      l.entry(diagonal + s, 0) = pair.at[0];
      l.entry(diagonal + s, 1) = pair.at[1];
    }
    SHOAL_UNROLL
    for (int p = 0; p < Panel<P>::tiles; ++p)
      add_product(panel.at[p], l.at[p], -l.entry(diagonal, 0), -l.entry(diagonal, 1));
  }

  template <int P>
  static SHOAL_DEVICE void scale(Panel<P>& panel, int e, T factor) {
    SHOAL_UNROLL
    for (int s = 0; s < Panel<P>::squares; ++s) panel.entry(s, e) *= factor;
  }

  // For the panel's column q + 4 e, which is left to be divided by the root of `divisor`. The other columns
  // meet zeros, so an entry that is not finite spoils its own row. On and above the diagonal that would spoil
  // good pivots, so those entries are left out.
  template <int P>
  SHOAL_DEVICE void step(Panel<P>& panel, int q, int e, T& divisor) const {
    using F = Format<T>;
    T pivot = Warp::broadcast(panel.entry(diagonal, e), 9 * q + 4 * e);
    if (block_.lane == 0) pivots_of(block_)[8 * P + 4 * e + q] = pivot;
    // Far from 1, the multipliers could overflow. Such a column is divided at once.
    if (high_word(pivot) - F::bias / 2 * F::exponent_unit >= F::bias * F::exponent_unit) {
      scale(panel, e, t() == q ? any_inverse_root(pivot) : 1);
      pivot = 1;
    }
    if (t() == q) divisor = pivot;
    const T under = t() == q && row() > q + 4 * e ? panel.entry(diagonal, e) : 0;
    const T multiplier = under * -normal_reciprocal(pivot);
    const auto operand = [&](int s) { return s == diagonal ? under : panel.entry(s, e); };
    SHOAL_UNROLL
    for (int s = 0; s < Panel<P>::squares; s += 2) {
      if (s + 1 < Panel<P>::squares) {
        multiply_add_16x8x4(panel.at[s / 2], operand(s), operand(s + 1), multiplier);
      } else {
        multiply_add_8x8x4(panel.entry(s, 0), panel.entry(s, 1), operand(s), multiplier);
      }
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
};

template <class K>
SHOAL_DEVICE void cholesky_left_looking(const Arguments& arguments) {
  LeftLookingCholesky<K>(arguments).run();
}

}  // namespace shoal::device
