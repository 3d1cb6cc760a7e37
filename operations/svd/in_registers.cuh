// The one-sided Jacobi method by a team. Lane l has the rows l, l + lanes, ... of B and of its rotations.
//
// Neighbouring columns are rotated and exchanged, first the even pairs and then the odd ones. So K::n steps
// bring every pair together, and every index into the registers is a constant.
#pragma once

#include "base/order.cuh"
#include "svd/jacobi.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
struct TeamJacobi {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Held = RowsOf<K>;
  using Members = typename Held::Team;
  using Turned = Rows<K::n, Members>;
  static constexpr int n = K::n;

  // Leaves orthonormal columns, of which those in `missing` are zero. Returns info.
  SHOAL_DEVICE int solve(bool finite) {
    SHOAL_UNROLL
    for (int j = 0; j < K::width; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) b[j][r] = j < n && Held::holds(r) ? b[j][r] : T{};
      SHOAL_UNROLL
      for (int r = 0; r < (j < n ? Turned::slots : 0); ++r)
        turns[j][r] = Turned::is_row(r, j) ? one<T>() : T{};
    }
    bool active = finite && n > 1;
    SHOAL_UNROLL_BY(1)
    for (int sweep = 0;; ++sweep) {
      SHOAL_UNROLL
      for (int j = 0; j < n; ++j) values[j] = squared_norm(b[j]);
      if (sweep == most_jacobi_sweeps || !Members::must_detour(active)) break;
      bool rough = false;
      if constexpr (K::lanes == 1 && n <= 6) {
        turn_all_pairs(rough);
      } else {
        SHOAL_UNROLL_BY(1)
        for (int step = 0; step < n; step += 2) {
          turn_pairs<0>(active, rough);
          turn_pairs<1>(active, rough);
        }
      }
      active = Members::max(active && rough) != 0;
    }
    SHOAL_UNROLL
    for (int j = 0; j < K::width; ++j) missing |= j < n ? normalise(j) : 1U << j;
    return active ? 1 : 0;
  }

  // Fills the missing columns in, one at a time.
  SHOAL_DEVICE void complete() {
    SHOAL_UNROLL_BY(1)
    while (Members::must_detour(missing != 0)) {
      const unsigned lowest = missing & (0 - missing);
      missing ^= lowest;
      const Entries<K> x = new_direction();
      SHOAL_UNROLL
      for (int j = 0; j < K::width; ++j) {
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) b[j][r] = pick(lowest == 1U << j, x[r], b[j][r]);
      }
    }
  }

  // The rotations have a determinant of 1. Gives the columns one too, at the expense of the least value.
  SHOAL_DEVICE void make_proper() {
    Entries<K> copy[n];
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) copy[j] = b[j];
    bool negative = false;
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) {
      const Real reciprocal = orthogonal_reciprocal(Held::from_row(copy[k], k), negative);
      SHOAL_UNROLL
      for (int j = k + 1; j < n; ++j) {
        const Real top = Held::from_row(copy[j], k) * reciprocal;
        SHOAL_UNROLL
        for (int r = k / K::lanes; r < Held::slots; ++r)
          copy[j][r] = minus_product(copy[j][r], copy[k][r], top);
      }
    }
    Real least = values[0];
    SHOAL_UNROLL
    for (int j = 1; j < n; ++j) least = smaller(least, values[j]);
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) {
      const bool flips = negative && values[j] == least;
      negative &= !flips;
      values[j] = flips ? -values[j] : values[j];
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) b[j][r] = flips ? -b[j][r] : b[j][r];
    }
  }

  SHOAL_DEVICE Real largest() const {
    Real value = values[0];
    SHOAL_UNROLL
    for (int j = 1; j < n; ++j) value = larger(value, values[j]);
    return value;
  }

  // In descending order.
  SHOAL_DEVICE void sort() {
    sort_by_neighbours<n>([&](int j) {
      const bool wrong = values[j] < values[j + 1];
      exchange_if(wrong, values[j], values[j + 1]);
      for_each_row(j, j + 1, [&](T& x, T& y) { exchange_if(wrong, x, y); });
    });
  }

  Entries<K> b[K::width];
  Column<T, Turned::slots> turns[n];
  Real values[n];  // in every member; their squares until the sweeps end
  unsigned missing = 0;

 private:
  static SHOAL_DEVICE Real squared_norm(const Entries<K>& x) {
    Real sum = squared(x[0]);
    SHOAL_UNROLL
    for (int r = 1; r < Held::slots; ++r) sum = plus_real_product(sum, x[r], x[r]);
    return Members::sum(sum);
  }

  static SHOAL_DEVICE T product(const Entries<K>& x, const Entries<K>& y) {
    T sum = conjugate(x[0]) * y[0];
    SHOAL_UNROLL
    for (int r = 1; r < Held::slots; ++r) sum = plus_product(sum, conjugate(x[r]), y[r]);
    return Members::sum(sum);
  }

  // Of the columns j and k.
  template <class Visit>
  SHOAL_DEVICE void for_each_row(int j, int k, Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) visit(b[j][r], b[k][r]);
    SHOAL_UNROLL
    for (int r = 0; r < (K::vectors ? Turned::slots : 0); ++r) visit(turns[j][r], turns[k][r]);
  }

  // A few columns can stay where they are. Pairs with the same sum are disjoint, so their work overlaps.
  SHOAL_DEVICE void turn_all_pairs(bool& rough) {
    SHOAL_UNROLL
    for (int pair = 0; pair < n * n; ++pair) {
      const int j = pair % n;
      const int k = (pair / n + n + 1 - j) % n;
      if (j >= k) continue;
      const PairTurn<T, n> turn(values[j], values[k], product(b[j], b[k]));
      rough |= turn.rough;
      values[j] -= turn.move;
      values[k] += turn.move;
      for_each_row(j, k, [&](T& x, T& y) { turn_pair(turn.rotation, turn.phase, x, y); });
    }
  }

  // Each lane works out the rotation of one pair for all. A team that has finished changes nothing.
  template <int Parity>
  SHOAL_DEVICE void turn_pairs(bool active, bool& rough) {
    SHOAL_UNROLL
    for (int start = Parity; start + 1 < n; start += 2 * K::lanes) {
      Real p = values[start];
      Real q = values[start + 1];
      T g = product(b[start], b[start + 1]);
      SHOAL_UNROLL
      for (int j = start + 2; j + 1 < smaller(n, start + 2 * K::lanes); j += 2) {
        const bool own = Members::lane() == (j - start) / 2;
        p = pick(own, values[j], p);
        q = pick(own, values[j + 1], q);
        g = pick(own, product(b[j], b[j + 1]), g);
      }
      const PairTurn<T, n> turn(p, q, g);
      rough |= turn.rough;
      SHOAL_UNROLL
      for (int j = start; j + 1 < smaller(n, start + 2 * K::lanes); j += 2) {
        const auto shared = [&](auto value) { return Members::broadcast(value, (j - start) / 2); };
        // A further quarter turn exchanges the two.
        const Rotation<Real> rotation{shared(turn.rotation.s), -shared(turn.rotation.c)};
        const T phase = Parts<T>::count == 2 ? shared(turn.phase) : one<T>();
        const Real move = shared(turn.move);
        if (K::lanes > 1 && !active) continue;
        const Real first = values[j];
        values[j] = values[j + 1] + move;
        values[j + 1] = first - move;
        for_each_row(j, j + 1, [&](T& x, T& y) { turn_pair(rotation, phase, x, y); });
      }
    }
  }

  // Returns the column's bit if it is missing.
  SHOAL_DEVICE unsigned normalise(int j) {
    const ColumnNorm<Real> found(values[j]);
    values[j] = found.norm;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) b[j][r] = b[j][r] * found.inverse;
    return found.inverse == 0 ? 1U << j : 0;
  }

  SHOAL_DEVICE Entries<K> new_direction() const {
    unsigned emptiest = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      Real weight = 0;
      SHOAL_UNROLL
      for (int j = 0; j < K::width; ++j) weight = plus_real_product(weight, b[j][r], b[j][r]);
      if (Held::holds(r)) emptiest = larger(emptiest, emptiness(weight, Held::number(r)));
    }
    const auto row = static_cast<int>(Members::max(emptiest) & emptiness_rows);
    Entries<K> x;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) x[r] = pick(Held::number(r) == row, one<T>(), T{});
    // The second pass takes away what rounding left of the others in the first.
    SHOAL_UNROLL_BY(1)
    for (int pass = 0; pass < 2; ++pass) {
      SHOAL_UNROLL
      for (int j = 0; j < K::width; ++j) {
        const T dot = product(b[j], x);
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) x[r] = minus_product(x[r], b[j][r], dot);
      }
    }
    const Real inverse = inverse_root(squared_norm(x));
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) x[r] = x[r] * inverse;
    return x;
  }
};

}  // namespace shoal::device
