// potrf: factors a Hermitian positive definite A in place. potrs: solves A X = B from that factor.
// posv: both, and A is only read unless K::writes_factors. Only one triangle of A is ever read, and
// the other is written only with K::zeros.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of L and of B. For the
// upper triangle K::op is the adjoint, through which U is read and written as L.
#pragma once

#include "cholesky/in_registers.cuh"
#include "team/direct.cuh"

namespace shoal::device {

template <class K>
struct FactorAsWritten : K::A {
  static constexpr Part part = K::zeros ? Part::whole : K::A::part;
};

struct SendTriangle {
  template <class K>
  SHOAL_DEVICE void operator()(const Share<K>& share, const Arguments& arguments,
                               const Cholesky<K>& factors) const {
    using Held = RowsOf<K>;
    using T = typename K::Element;
    const Access<K, FactorAsWritten<K>, T, K::n, K::n> a(share, factors_of<K>(arguments));
    Held::Team::barrier();
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      SHOAL_UNROLL
      for (int r = K::zeros ? 0 : j / K::lanes; r < Held::slots; ++r) {
        if (!a.takes_stores() || !Held::holds(r) || (!K::zeros && Held::above(r, j))) continue;
        const bool outside = K::zeros && (r < j / K::lanes || Held::above(r, j));
        if constexpr (K::op == Op::none) {
          a.store(Held::number(r), j, outside ? T{} : factors.a[j][r]);
        } else {
          a.store(j, Held::number(r), outside ? T{} : conjugate(factors.a[j][r]));
        }
      }
    }
    Share<K>::barrier();
    a.flush();
  }
};

template <class K>
SHOAL_DEVICE void potrf(const Arguments& arguments) {
  factor_only<K, Cholesky<K>>(arguments, SendTriangle{});
}

template <class K>
SHOAL_DEVICE void posv(const Arguments& arguments) {
  factor_and_solve<K, Cholesky<K>>(arguments, SendTriangle{});
}

template <class K>
SHOAL_DEVICE void potrs(const Arguments& arguments) {
  Share<K> share(arguments);
  const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
  Rhs<K> rhs(share, arguments);
  Cholesky<K> factors;
  receive_matrix<K, K::op>(a, factors.a);
  const Entries<K> diagonal = load_diagonal<K>(a);
  SHOAL_UNROLL
  for (int r = 0; r < RowsOf<K>::slots; ++r) factors.reciprocals[r] = 1 / real_part(diagonal[r]);
  do {
    Entries<K> x[K::rhs_width];
    rhs.load(x);
    factors.solve(x);
    rhs.send(x, false);
  } while (rhs.next(share, arguments));
}

}  // namespace shoal::device
