// geqrf: A = Q R in place, for K::m x K::n, with LAPACK's reflectors and tau.
// gels: least squares, with X = Q' B but for its first n rows, which are solved with R. A is only read unless
// K::writes_factors.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of B.
#pragma once

#include "qr/dependence.cuh"
#include "qr/range.cuh"
#include "team/direct.cuh"
#include "team/substitution.cuh"

namespace shoal::device {

template <class K>
struct Qr {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Held = RowsOf<K>;
  using Step = Reflector<Held, T>;
  static constexpr int slots_of_r = (K::n - 1) / K::lanes + 1;

  // Returns info: for gels, the first column that depends on those before it.
  SHOAL_DEVICE int factor() {
    const auto sizes = bring_columns_in_range();
    // Rows past R are divided by 1.
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) diagonal[r] = tau[r] = one<T>();
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      const int slot = k / K::lanes;
      const T scalar = Step::annihilate(a[k], k, Held::from_row(a[k], k));
      if (Held::is_row(slot, k)) {
        tau[slot] = scalar;
        diagonal[slot] = a[k][slot];
      }
      const Step step(a[k], k, scalar);
      SHOAL_UNROLL
      for (int j = k + 1; j < K::n; ++j) step.apply(a[j]);
    }
    unsigned suspects = 0;  // a bit for each column whose diagonal entry this member has
    SHOAL_UNROLL
    for (int r = 0; r < slots_of_r; ++r)
      suspects |= Held::above(r, K::n) && may_depend(diagonal[r], sizes[r]) ? 1U << Held::number(r) : 0;
    if (!K::solves || !Held::Team::must_detour(suspects != 0)) return 0;
    vanishes = all_zero();
    const int info = first_dependent(suspects);
    return vanishes ? 0 : info;
  }

  SHOAL_DEVICE void solve(Entries<K>* x) const {
    int of_b[K::rhs_width];
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) {
      of_b[j] = exponent_into_range<Real>(size_of_column<Held>(x[j]));
      scale_column(x[j], of_b[j]);
    }
    if (Held::Team::must_detour(vanishes)) {
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) {
        const Entries<K> unexplained = all_as_residual<Held>(x[j], K::n);
        if (vanishes) x[j] = unexplained;
      }
    }
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      const Step step(a[k], k, Held::from_row(tau, k));
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) step.apply(x[j]);
    }
    substitute<K, Triangle::upper>(a, divisors(), x);
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) x[j][r] = x[j][r] * power_of_two<Real>(exponents[r] - of_b[j]);
    }
  }

  // Returns the sizes that it leaves them, each with the row of its column's number.
  SHOAL_DEVICE Column<unsigned, slots_of_r> bring_columns_in_range() {
    Column<unsigned, slots_of_r> sizes;
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      const unsigned size = size_of_column<Held>(a[j]);
      if (j % K::lanes == 0 || Held::is_row(j / K::lanes, j)) sizes[j / K::lanes] = size;
    }
    exponents = {};
    SHOAL_UNROLL
    for (int r = 0; r < slots_of_r; ++r) {
      if (Held::above(r, K::n)) exponents[r] = exponent_into_range<Real>(sizes[r]);
      sizes[r] += exponents[r] * Format<Real>::exponent_unit;
      scaled |= exponents[r] != 0;
    }
    if (Held::Team::must_detour(scaled)) {
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) scale_column(a[j], Held::from_row(exponents, j));
    }
    return sizes;
  }

  // A zero gives 1, so that the columns before it can be judged, and a matrix of zeros has a solution.
  SHOAL_DEVICE Diagonal<T, Held::slots> divisors() const {
    Entries<K> entries;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) entries[r] = is_zero(diagonal[r]) ? one<T>() : diagonal[r];
    return Diagonal(entries);
  }

  SHOAL_DEVICE int first_dependent(unsigned suspects) const {
    int info = Held::first_where([&](int r) { return is_zero(diagonal[r]); });
    const auto by = divisors();
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < K::n; ++k) {
      const bool suspect = Held::Team::max(suspects >> k & 1) != 0 && (info == 0 || k < info);
      if (!Held::Team::must_detour(suspect)) continue;
      const bool dependent = depends<Held, K::n, T, true>(
          k, [&](int r, int j) { return a[j][r]; }, [&](T z, int r, int /*j*/) { return by.divide(z, r); });
      if (suspect && dependent) info = k + 1;
    }
    return info;
  }

  SHOAL_DEVICE bool all_zero() const {
    unsigned size = 0;
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r <= j / K::lanes; ++r) size |= Held::holds(r) ? size_of(a[j][r]) : 0;
    }
    return Held::Team::max(size) == 0;
  }

  Entries<K> a[K::n];
  Entries<K> tau;
  Entries<K> diagonal;
  RowList<K> exponents;   // column j was multiplied by two to that of row j
  bool scaled = false;    // whether any of this member's is not 0
  bool vanishes = false;  // LAPACK answers a matrix of zeros with x = 0, and calls that no failure
};

struct SendReflectors {
  template <class K>
  SHOAL_DEVICE void operator()(const Share<K>& share, const Arguments& arguments,
                               const Qr<K>& factors) const {
    using Held = RowsOf<K>;
    const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
    const Access<K, typename K::Tau, typename K::Element, K::n, 1> tau(share, arguments.operands[K::At::tau]);
    Held::Team::barrier();
    store_columns<K, K::n>(a, Held::in_order(), factors.a);
    if (Held::Team::must_detour(factors.scaled)) {
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) {
        const auto back = power_of_two<RealOf<typename K::Element>>(-Held::from_row(factors.exponents, j));
        SHOAL_UNROLL
        for (int r = 0; r <= j / K::lanes; ++r) {
          if (a.takes_stores() && !Held::below(r, j)) a.store(Held::number(r), j, factors.a[j][r] * back);
        }
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (tau.takes_stores() && Held::above(r, K::n)) tau.store(Held::number(r), 0, factors.tau[r]);
    }
    Share<K>::barrier();
    a.flush();
  }
};

template <class K>
SHOAL_DEVICE void geqrf(const Arguments& arguments) {
  factor_only<K, Qr<K>>(arguments, SendReflectors{});
}

template <class K>
SHOAL_DEVICE void gels(const Arguments& arguments) {
  factor_and_solve<K, Qr<K>>(arguments, SendReflectors{});
}

}  // namespace shoal::device
