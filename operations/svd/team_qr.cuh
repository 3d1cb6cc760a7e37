// The QR factors of a tall matrix at its Level, for the systems of gelss whose rank is not in doubt.
#pragma once

#include "svd/sides.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
class TeamQr {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Held = RowsOf<K>;
  using Members = typename Held::Team;
  static constexpr int n = K::n;

 public:
  using Short = Column<T, Rows<n, Members>::slots>;

  // Leaves R above the diagonal, and from there down the reflections.
  SHOAL_DEVICE void factor() {
    SHOAL_UNROLL
    for (int e = 0; e < n * Held::slots; ++e) {
      if (!Held::holds(e / n)) a[e % n][e / n] = T{};
    }
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) {
      Real rest = 0;
      from_row(k,
               [&](int r) { rest = Held::below(r, k) ? plus_real_product(rest, a[k][r], a[k][r]) : rest; });
      const Reflection<T> reflection(Held::from_row(a[k], k), Members::sum(rest));
      from_row(k, [&](int r) {
        a[k][r] = Held::below(r, k)    ? a[k][r] * reflection.factor
                  : Held::is_row(r, k) ? reflection.first
                                       : a[k][r];
      });
      if (k % K::lanes == 0 || Held::is_row(k / K::lanes, k)) reciprocals_[k / K::lanes] = reflection.beta;
      SHOAL_UNROLL
      for (int j = k + 1; j < n; ++j) reflect(k, a[j]);
    }
    SHOAL_UNROLL
    for (int r = 0; r < short_slots; ++r) {
      const Real square = squared(reciprocals_[r]);
      if (Held::above(r, n)) squares_ += square;
      bounds_[r] = inverse_root(square + squared(Level<Real>::tiny()));
      reciprocals_[r] = conjugate(reciprocals_[r]) * bounds_[r] * bounds_[r];
    }
  }

  // First by substituting magnitudes, which bounds each row of the inverse. Then by the inverse itself.
  SHOAL_DEVICE bool has_full_rank(const Sides<K>& sides, bool matters) const {
    Real squares = squares_;
    Real inverse_squares = 0;
    Column<Real, short_slots> sums{};
    SHOAL_UNROLL
    for (int k = n - 1; k >= 0; --k) {
      const Real row = Members::broadcast((sums[k / K::lanes] + 1) * bounds_[k / K::lanes], k);
      inverse_squares = plus_product(inverse_squares, row, row);
      above_row(k, [&](int r) {
        sums[r] = plus_product(sums[r], magnitude(a[k][r]), row);
        squares = plus_real_product(squares, a[k][r], a[k][r]);
      });
    }
    squares = Members::sum(squares);
    const bool surely = sides.has_full_rank(squares, inverse_squares);
    if (!Members::must_detour(matters && !surely)) return surely;
    inverse_squares = 0;
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < n; ++k) {
      Short x;
      SHOAL_UNROLL
      for (int r = 0; r < short_slots; ++r) x[r] = pick(Held::number(r) == k, one<T>(), T{});
      substitute_back(x);
      // A zero on the diagonal has a bound, but no reciprocal.
      SHOAL_UNROLL
      for (int r = 0; r < short_slots; ++r)
        inverse_squares += Held::number(r) == k ? squared(bounds_[r]) : squared(x[r]);
    }
    return sides.has_full_rank(squares, Members::sum(inverse_squares)) || surely;
  }

  // Returns the residual's square.
  SHOAL_DEVICE Real solve_tall(Entries<K> b, Short& x) const {
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) reflect(k, b);
    Real square = 0;
    from_row(n, [&](int r) { square = Held::above(r, n) ? square : plus_real_product(square, b[r], b[r]); });
    SHOAL_UNROLL
    for (int r = 0; r < short_slots; ++r) x[r] = b[r];
    substitute_back(x);
    return Members::sum(square);
  }

  // For the transpose of Q R, whose x is the conjugate of Q y, with R' y the conjugate of b.
  SHOAL_DEVICE Real solve_wide(const Short& b, Entries<K>& x) const {
    x = {};
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) {
      const int slot = k / K::lanes;
      T sum{};
      above_row(k, [&](int r) { sum = plus_product(sum, conjugate(a[k][r]), x[r]); });
      const T y = (conjugate(b[slot]) + -Members::sum(sum)) * conjugate(reciprocals_[slot]);
      if (Held::is_row(slot, k)) x[slot] = y;
    }
    SHOAL_UNROLL
    for (int k = n - 1; k >= 0; --k) reflect(k, x);
    from_row(0, [&](int r) { x[r] = conjugate(x[r]); });
    return 0;
  }

  Entries<K> a[n];

 private:
  static constexpr int short_slots = Rows<n, Members>::slots;

  // The slots in which some member has row k or a later one.
  template <class Visit>
  static SHOAL_DEVICE void from_row(int k, Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (r >= k / K::lanes) visit(r);
    }
  }

  template <class Visit>
  static SHOAL_DEVICE void above_row(int k, Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < short_slots; ++r) {
      if (Held::above(r, k)) visit(r);
    }
  }

  SHOAL_DEVICE void reflect(int k, Entries<K>& x) const {
    const auto u = [&](int r) { return Held::above(r, k) ? T{} : a[k][r]; };
    T dot{};
    from_row(k, [&](int r) { dot = plus_product(dot, conjugate(u(r)), x[r]); });
    dot = Members::sum(dot);
    from_row(k, [&](int r) { x[r] = minus_product(x[r], u(r), dot); });
  }

  SHOAL_DEVICE void substitute_back(Short& x) const {
    SHOAL_UNROLL
    for (int k = n - 1; k >= 0; --k) {
      const int slot = k / K::lanes;
      const T found = Members::broadcast(x[slot] * reciprocals_[slot], k);
      if (Held::is_row(slot, k)) x[slot] = found;
      above_row(k, [&](int r) { x[r] = minus_product(x[r], a[k][r], found); });
    }
  }

  Short reciprocals_;                 // of R's diagonal
  Column<Real, short_slots> bounds_;  // on their moduli
  Real squares_ = 0;                  // of this member's part of the diagonal
};

}  // namespace shoal::device
