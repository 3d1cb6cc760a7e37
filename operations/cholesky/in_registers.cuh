// A = L L' in the registers of a thread or of lanes, right-looking. Nothing above the diagonal is used, so a
// slot has registers only for the columns up to its last row.
#pragma once

#include "base/negligible.cuh"
#include "team/substitution.cuh"

namespace shoal::device {

template <class K>
struct Cholesky {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Held = RowsOf<K>;

  // Returns info: the first pivot that is not positive, or is negligible. The sum of base/negligible.cuh is
  // then what A had on its diagonal.
  //
  // Square roots would more than double the chain from one pivot to the next. So the elimination divides by
  // the pivots themselves, and the columns are scaled at the end.
  SHOAL_DEVICE int factor() {
    Column<unsigned, Held::slots> diagonal;
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      const int slot = k / K::lanes;
      if (k % K::lanes == 0 || Held::is_row(slot, k)) diagonal[slot] = high_word(real_part(a[k][slot]));
    }
    Column<Real, Held::slots> pivots;
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      const int slot = k / K::lanes;
      const Real pivot = Held::Team::broadcast(real_part(a[k][slot]), k % K::lanes);
      if (k % K::lanes == 0 || Held::is_row(slot, k)) pivots[slot] = pivot;
      if (k + 1 == K::n || (k + 1) % K::lanes == 0) {
        const Real least = Format<Real>::from(diagonal[slot]) * rounding_allowance<Real>();
        if (pivots[slot] < least) pivots[slot] = 0;
      }
      const Divisor<Real> divisor(pivot);
      Entries<K> l;
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (r >= slot) l[r] = a[k][r] / divisor;
      }
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) {
        if (j <= k) continue;
        const T u = conjugate(Held::from_row(a[k], j));
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) {
          if (r >= j / K::lanes) a[j][r] = minus_product(a[j][r], l[r], u);
        }
      }
    }
    scale_columns(pivots);
    return Held::first_where([&](int r) { return !(pivots[r] > 0); });
  }

  SHOAL_DEVICE void scale_columns(const Column<Real, Held::slots>& pivots) {
    Column<Real, Held::slots> roots;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      roots[r] = square_root(pivots[r]);
      reciprocals[r] = 1 / roots[r];
    }
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      const int slot = k / K::lanes;
      const Real reciprocal = Held::from_row(reciprocals, k);
      SHOAL_UNROLL
      for (int r = slot; r < Held::slots; ++r) a[k][r] = a[k][r] * reciprocal;
      if (K::writes_factors && Held::is_row(slot, k)) a[k][slot] = from_real<T>(roots[slot]);
    }
  }

  // Turns K::rhs_width columns from B into X.
  SHOAL_DEVICE void solve(Entries<K>* x) const {
    substitute<K, Triangle::lower>(a, *this, x);
    // A row of L' is spread over the team, so its product with X is a sum across the lanes.
    SHOAL_UNROLL
    for (int k = K::n - 1; k >= 0; --k) {
      const int slot = k / K::lanes;
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) {
        T part = Held::is_row(slot, k) ? x[j][slot] : T{};
        SHOAL_UNROLL
        for (int r = Held::slots - 1; r >= slot; --r) {
          if (Held::holds(r) && Held::below(r, k)) part = minus_product(part, conjugate(a[k][r]), x[j][r]);
        }
        if (k < K::n - 1) part = Held::Team::sum(part);
        if (Held::is_row(slot, k)) x[j][slot] = divide(part, slot);
      }
    }
  }

  // By the diagonal entry of a slot's row.
  SHOAL_DEVICE T divide(T entry, int r) const { return entry * reciprocals[r]; }

  Entries<K> a[K::n];
  Column<Real, Held::slots> reciprocals;
};

}  // namespace shoal::device
