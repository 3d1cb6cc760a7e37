// geqrf: A = Q R in place, for K::m x K::n, with LAPACK's reflectors and tau.
// gels: least squares, with X = Q' B but for its first n rows, which are solved with R. A is only read unless
// K::writes_factors. K::m is at least K::n.
// qr: writes the K::inner x K::n R, and if K::forms_q the K::m x K::inner Q.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of B.
#pragma once

#include "qr/dependence.cuh"
#include "qr/product.cuh"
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
  // A number for each column, which is kept with the row of that number, as if A had enough rows.
  using Numbered = Rows<(K::m > K::n ? K::m : K::n), typename Held::Team>;
  static constexpr int slots_of_r = (K::n - 1) / K::lanes + 1;

  // Returns info: for gels, the first column that depends on those before it.
  SHOAL_DEVICE int factor() {
    [[maybe_unused]] const auto sizes = bring_columns_in_range();
    // Rows past R are divided by 1.
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) diagonal[r] = tau[r] = one<T>();
    SHOAL_UNROLL
    for (int first = 0; first < reflector_count<K>; first += K::panel) {
      if constexpr (K::panel == 1) {
        eliminate(first, first, [](int /*j*/) { return false; });
      } else {
        factor_panel(first, smaller(K::panel, reflector_count<K> - first));
      }
    }
    if constexpr (K::solves) {
      return judge_columns(sizes);
    } else {
      return 0;
    }
  }

  // Step k, on the column at a[place]. It passes by the later places that are finished(j).
  template <class Finished>
  SHOAL_DEVICE void eliminate(int place, int k, Finished finished) {
    const int slot = place / K::lanes;
    const T scalar = Step::annihilate(a[place], k, Held::Team::broadcast(a[place][slot], k % K::lanes));
    if (Held::is_row(slot, k)) {
      tau[slot] = scalar;
      diagonal[slot] = a[place][slot];
    }
    const Step step(a[place], k, scalar);
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      if (j > place && !finished(j)) step.apply(a[j]);
    }
  }

  // The steps of a panel share one copy of the code, which keeps a large matrix quick to compile. Its columns
  // go round, so that each step finds its own in the first place, and they end where they began.
  SHOAL_DEVICE void factor_panel(int first, int width) {
    static_assert(K::lanes % K::panel == 0, "a panel's rows lie in one slot");
    SHOAL_UNROLL_BY(1)
    for (int turn = 0; turn < width; ++turn) {
      // The mask shows the compiler the slot.
      eliminate(first, first + (turn & (K::panel - 1)),
                [&](int j) { return j < first + width && j >= first + width - turn; });
      const Entries<K> done = a[first];
      SHOAL_UNROLL
      for (int j = 0; j < K::panel; ++j) {
        if (j < width) a[first + j] = j + 1 < width ? a[first + j + 1] : done;
      }
    }
  }

  // a[first + turn], for a turn that is not a constant.
  SHOAL_DEVICE Entries<K> in_panel(int first, int width, int turn) const {
    Entries<K> column = a[first];
    SHOAL_UNROLL
    for (int j = 1; j < K::panel; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (j < width) column[r] = pick(turn == j, a[first + j][r], column[r]);
      }
    }
    return column;
  }

  SHOAL_DEVICE int judge_columns(const Column<unsigned, slots_of_r>& sizes) {
    unsigned suspects = 0;  // a bit for each column whose diagonal entry this member has
    SHOAL_UNROLL
    for (int r = 0; r < slots_of_r; ++r)
      suspects |= Held::above(r, K::n) && may_depend(diagonal[r], sizes[r]) ? 1U << Held::number(r) : 0;
    if (!Held::Team::must_detour(suspects != 0)) return 0;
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
      for (int j = 0; j < K::n; ++j) scale_column(a[j], Numbered::from_row(exponents, j));
    }
    return sizes;
  }

  // What undoes the scaling of column j, for every member.
  SHOAL_DEVICE Real scale_back(int j) const { return power_of_two<Real>(-Numbered::from_row(exponents, j)); }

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
  Column<int, Numbered::slots> exponents;  // column j was multiplied by two to that of row j
  bool scaled = false;                     // whether any of this member's is not 0
  bool vanishes = false;  // LAPACK answers a matrix of zeros with x = 0, and calls that no failure
};

struct SendReflectors {
  template <class K>
  SHOAL_DEVICE void operator()(const Share<K>& share, const Arguments& arguments,
                               const Qr<K>& factors) const {
    using Held = RowsOf<K>;
    const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
    const Access<K, typename K::Tau, typename K::Element, reflector_count<K>, 1> tau(
        share, arguments.operands[K::At::tau]);
    Held::Team::barrier();
    store_columns<K, K::n>(a, Held::in_order(), factors.a);
    if (Held::Team::must_detour(factors.scaled)) {
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) {
        const auto back = factors.scale_back(j);
        const int last = smaller(j, K::m - 1);
        SHOAL_UNROLL
        for (int r = 0; r <= last / K::lanes; ++r) {
          if (a.takes_stores() && !Held::below(r, last)) a.store(Held::number(r), j, factors.a[j][r] * back);
        }
      }
    }
    const bool wants_tau = K::needs_tau || arguments.operands[K::At::tau].data != nullptr;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (wants_tau && tau.takes_stores() && Held::above(r, reflector_count<K>))
        tau.store(Held::number(r), 0, factors.tau[r]);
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

template <class K, class Target>
SHOAL_DEVICE void store_r(const Target& target, const Qr<K>& factors) {
  using Held = RowsOf<K>;
  const auto store_column = [&](int j, auto finish) {
    SHOAL_UNROLL
    for (int r = 0; r <= (K::inner - 1) / K::lanes; ++r) {
      if (target.takes_stores() && Held::above(r, K::inner))
        target.store(Held::number(r), j, Held::below(r, j) ? typename K::Element{} : finish(factors.a[j][r]));
    }
  };
  if (Held::Team::must_detour(factors.scaled)) {
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j)
      store_column(j, [back = factors.scale_back(j)](auto entry) { return entry * back; });
  } else {
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) store_column(j, [](auto entry) { return entry; });
  }
}

template <class K, class Target>
SHOAL_DEVICE void store_q(const Target& target, const Qr<K>& factors) {
  using Held = RowsOf<K>;
  SHOAL_UNROLL_BY(1)
  for (int first = 0; first < K::inner; first += K::q_group) {
    ColumnsOfQ<K, Held> columns(first);
    SHOAL_UNROLL
    for (int start = (reflector_count<K> - 1) / K::panel * K::panel; start >= 0; start -= K::panel) {
      const int width = smaller(K::panel, reflector_count<K> - start);
      SHOAL_UNROLL_BY(1)
      for (int turn = smaller(width, first + K::q_group - start) - 1; turn >= 0; --turn) {
        const int k = start + (turn & (K::panel - 1));
        columns.reflect(factors.in_panel(start, width, turn), k,
                        Held::Team::broadcast(factors.tau[start / K::lanes], k % K::lanes));
      }
    }
    if (target.takes_stores()) columns.store(target);
  }
}

template <class K>
SHOAL_DEVICE void qr(const Arguments& arguments) {
  using T = typename K::Element;
  factor_only<K, Qr<K>>(
      arguments, [&](const Share<K>& share, const Arguments& /*same*/, const Qr<K>& factors) {
        const Access<K, typename K::R, T, K::inner, K::n> r(share, arguments.operands[K::At::r]);
        RowsOf<K>::Team::barrier();
        store_r(r, factors);
        Share<K>::barrier();
        r.flush();
        if constexpr (K::forms_q) {
          const Access<K, typename K::Q, T, K::m, K::inner> q(share, arguments.operands[K::At::q]);
          store_q(q, factors);
          Share<K>::barrier();
          q.flush();
        }
      });
}

}  // namespace shoal::device
