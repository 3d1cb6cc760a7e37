// Householder's reduction and QL in one thread. Each eigenvalue has its own copy of the sweep, so that every
// index is a constant.
#pragma once

#include "eigen/ql.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
class ThreadEigen {
  using T = typename K::Element;
  using Real = RealOf<T>;
  static constexpr int n = K::n;

 public:
  // Uses the lower triangle of `a` up. Returns info.
  SHOAL_DEVICE int solve(Entries<K>* a, bool finite) {
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) z[j] = {};
    T phase = z[0][0] = one<T>();
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) {
      d[k] = real_part(a[k][k]);
      if (k == n - 1) break;
      e_[k] = made_real(k < n - 2 ? reduce(a, k) : a[k][n - 1], phase);
      z[k + 1][k + 1] = phase;
    }
    if constexpr (K::vectors) accumulate(a);
    return iterate(finite ? most_sweeps : 0);
  }

  SHOAL_DEVICE void sort() {
    sort_by_neighbours<n>([&](int j) {
      const bool wrong = d[j + 1] < d[j];
      exchange_if(wrong, d[j], d[j + 1]);
      SHOAL_UNROLL
      for (int i = 0; i < (K::vectors ? n : 0); ++i) exchange_if(wrong, z[j][i], z[j + 1][i]);
    });
  }

  Real d[n];
  Entries<K> z[n];

 private:
  // Clears column k under its first entry below the diagonal, which it returns, and leaves the reflection
  // there.
  static SHOAL_DEVICE T reduce(Entries<K>* a, int k) {
    Entries<K>& u = a[k];
    Real rest = 0;
    SHOAL_UNROLL
    for (int i = k + 2; i < n; ++i) rest = plus_real_product(rest, u[i], u[i]);
    const Reflection<T> reflection(u[k + 1], rest);
    SHOAL_UNROLL
    for (int i = k + 1; i < n; ++i) u[i] = i == k + 1 ? reflection.first : u[i] * reflection.factor;
    Entries<K> w;
    Real dot = 0;
    SHOAL_UNROLL
    for (int i = k + 1; i < n; ++i) {
      w[i] = u[i] * real_part(a[i][i]);
      SHOAL_UNROLL
      for (int j = k + 1; j < n; ++j) {
        if (j != i) w[i] = plus_product(w[i], i > j ? a[j][i] : conjugate(a[i][j]), u[j]);
      }
      dot = plus_real_product(dot, u[i], w[i]);
    }
    SHOAL_UNROLL
    for (int i = k + 1; i < n; ++i) {
      w[i] = plus_multiple(w[i], u[i], dot * Real{-0.5});
      SHOAL_UNROLL
      for (int j = k + 1; j <= i; ++j)
        a[j][i] = minus_product(minus_product(a[j][i], u[i], conjugate(w[j])), w[i], conjugate(u[j]));
    }
    return reflection.beta;
  }

  // From the last reflection back, so that each meets a z whose earlier rows and columns are still diagonal.
  SHOAL_DEVICE void accumulate(const Entries<K>* a) {
    SHOAL_UNROLL
    for (int k = n - 3; k >= 0; --k) {
      SHOAL_UNROLL
      for (int j = k + 1; j < n; ++j) {
        const int top = j == k + 1 ? j : k + 2;
        T dot = conjugate(a[k][top]) * z[j][top];
        SHOAL_UNROLL
        for (int i = top + 1; i < (j == k + 1 ? 0 : n); ++i)
          dot = plus_product(dot, conjugate(a[k][i]), z[j][i]);
        SHOAL_UNROLL
        for (int i = k + 1; i < n; ++i) z[j][i] = minus_product(z[j][i], a[k][i], dot);
      }
    }
  }

  SHOAL_DEVICE int iterate(int limit) {
    int info = 0;
    SHOAL_UNROLL
    for (int first = 0; first < n - 2; ++first) {
      SHOAL_UNROLL_BY(1)
      for (int sweeps = 0; !Level<Real>::is_negligible(e_[first]); ++sweeps) {
        if (sweeps == limit) {
          if (info == 0 && limit > 0) info = first + 1;
          break;
        }
        QlSweep<Real> ql(d[first], d[first + 1], e_[first], d[n - 1]);
        SHOAL_UNROLL
        for (int i = n - 2; i >= first; --i) rotate(i, ql.step(d[i], e_[i], d[i + 1], e_[i + 1]));
        ql.finish(d[first], e_[first]);
      }
    }
    if constexpr (n > 1) {
      if (!Level<Real>::is_negligible(e_[n - 2])) {
        Real move;
        rotate(n - 2, Rotation<Real>::jacobi(d[n - 2], d[n - 1], e_[n - 2], move));
        d[n - 2] -= move;
        d[n - 1] += move;
      }
    }
    return info;
  }

  SHOAL_DEVICE void rotate(int j, const Rotation<Real>& rotation) {
    SHOAL_UNROLL
    for (int i = 0; i < (K::vectors ? n : 0); ++i) rotation.apply(z[j][i], z[j + 1][i]);
  }

  Real e_[n];
};

}  // namespace shoal::device
