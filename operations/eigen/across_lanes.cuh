// Householder's reduction by some lanes, each with whole rows of the matrix and then of the vectors.
//
// Column k of the tile K::Work gets reflection k. Six further columns serve the iteration. The steps go
// in chunks: a chunk's steps share their instructions, and yet every index into the registers is a constant.
#pragma once

#include "eigen/ql.cuh"
#include "operands/tile.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
class LanesEigen {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Held = RowsOf<K>;
  using Members = typename Held::Team;
  static constexpr int n = K::n;
  static constexpr int chunk = 4;

  // The bands of SharedQl, whose last is the update of each step until then.
  struct Bands {
    Place<K> team;

    SHOAL_DEVICE Real& operator()(int band, int i) const {
      return *reinterpret_cast<Real*>(tile_entry<typename K::Work, T>(team, i, n + band));
    }
  };
  using Ql = SharedQl<n, Real, Bands>;
  static constexpr int update_column = n + Ql::bands - 1;
  static constexpr int phase_column = n + Ql::bands;

 public:
  SHOAL_DEVICE LanesEigen(Place<K> team, const Level<Real>& level)
      : ql({team}, Members::leads(), level), team_(team) {}

  // Turns the matrix into its vectors, with K::vectors.
  SHOAL_DEVICE void solve(Entries<K>* a) {
    Members::barrier();
    T phase = one<T>();
    SHOAL_UNROLL
    for (int start = 0; start < n; start += chunk) {
      SHOAL_UNROLL_BY(1)
      for (int k = start; k < smaller(start + chunk, n); ++k) reduce(a, start, k, phase);
    }
    Members::barrier();
    if constexpr (K::vectors) accumulate(a);
    SHOAL_UNROLL_BY(1)
    for (bool more = ql.deflate(); warp_any(more); more = ql.deflate()) {
      if (more) {
        ql.sweep([&](int j, const Rotation<Real>& rotation) {
          SHOAL_UNROLL
          for (int r = 0; r < (K::vectors ? Held::slots : 0); ++r) rotation.apply(a[j][r], a[j + 1][r]);
        });
      }
      Members::barrier();
    }
    Members::barrier();
  }

  Ql ql;

 private:
  SHOAL_DEVICE T& work(int i, int j) const { return *tile_entry<typename K::Work, T>(team_, i, j); }

  // Only the slots from `top` on have rows that are left.
  SHOAL_DEVICE void share(const Entries<K>& column, int top, int j) const {
    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r) {
      if (Held::holds(r)) work(Held::number(r), j) = column[r];
    }
    Members::barrier();
  }

  // The matrix times reflection k.
  SHOAL_DEVICE Entries<K> times_reflection(const Entries<K>* a, int top, int start, int k) const {
    Entries<K> sums[2] = {};
    SHOAL_UNROLL
    for (int j = start; j < n; ++j) {
      const T u = work(j, k);
      SHOAL_UNROLL
      for (int r = top; r < Held::slots; ++r) sums[j % 2][r] = plus_product(sums[j % 2][r], a[j][r], u);
    }
    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r) sums[0][r] = sums[0][r] + sums[1][r];
    return sums[0];
  }

  SHOAL_DEVICE void reduce(Entries<K>* a, int start, int k, T& phase) {
    const int top = start / K::lanes;
    Entries<K> u;
    T head{};
    Real rest = 0;
    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r) {
      T entry = a[start][r];
      SHOAL_UNROLL
      for (int j = start + 1; j < smaller(start + chunk, n); ++j) entry = pick(j == k, a[j][r], entry);
      if (Held::number(r) == k) ql.d(k) = real_part(entry);
      head = pick(Held::number(r) == k + 1, entry, head);
      u[r] = Held::holds(r) && Held::number(r) > k + 1 ? entry : T{};
      rest = plus_real_product(rest, u[r], u[r]);
    }
    if (k == n - 1) return;
    const Reflection<T> reflection(Members::broadcast(head, k + 1), Members::sum(rest));
    const Real e = made_real(reflection.beta, phase);
    if (Members::leads()) {
      ql.e(k) = e;
      if constexpr (Parts<T>::count == 2) work(k + 1, phase_column) = phase;
    }
    if (k == n - 2) return;

    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r)
      u[r] = pick(Held::number(r) == k + 1, reflection.first, u[r] * reflection.factor);
    share(u, top, k);
    Entries<K> w = times_reflection(a, top, start, k);
    Real dot = 0;
    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r) dot = plus_real_product(dot, u[r], w[r]);
    dot = Members::sum(dot) * Real{-0.5};
    SHOAL_UNROLL
    for (int r = top; r < Held::slots; ++r) w[r] = plus_multiple(w[r], u[r], dot);
    share(w, top, update_column);
    SHOAL_UNROLL
    for (int j = start; j < n; ++j) {
      const T of_w = conjugate(work(j, update_column));
      const T of_u = conjugate(work(j, k));
      SHOAL_UNROLL
      for (int r = top; r < Held::slots; ++r)
        a[j][r] = minus_product(minus_product(a[j][r], u[r], of_w), w[r], of_u);
    }
  }

  // From the first reflection on. Each row is then a lane's own work.
  SHOAL_DEVICE void accumulate(Entries<K>* z) const {
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) z[j][r] = Held::is_row(r, j) ? one<T>() : T{};
    }
    SHOAL_UNROLL
    for (int start = 0; start < n - 2; start += chunk) {
      SHOAL_UNROLL_BY(1)
      for (int k = start; k < smaller(start + chunk, n - 2); ++k) {
        const Entries<K> product = times_reflection(z, 0, start, k);
        SHOAL_UNROLL
        for (int j = start; j < n; ++j) {
          const T u = conjugate(work(j, k));
          SHOAL_UNROLL
          for (int r = 0; r < Held::slots; ++r) z[j][r] = minus_product(z[j][r], product[r], u);
        }
      }
    }
    SHOAL_UNROLL
    for (int j = 1; j < (Parts<T>::count == 2 ? n : 0); ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) z[j][r] = z[j][r] * work(j, phase_column);
    }
  }

  Place<K> team_;
};

}  // namespace shoal::device
