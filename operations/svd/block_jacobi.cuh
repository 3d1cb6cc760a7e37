// The one-sided Jacobi method by a block. Each column of the strip has that of B, and under it that of the
// rotations. A few lanes take each pair of columns, and the pairs meet as in a round-robin tournament.
#pragma once

#include "base/order.cuh"
#include "block/strip.cuh"
#include "svd/jacobi.cuh"

namespace shoal::device {

template <class K>
class BlockJacobi {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Few = Team<8>;
  static constexpr int m = K::m;
  static constexpr int n = K::n;
  static constexpr int players = n + n % 2;

 public:
  SHOAL_DEVICE BlockJacobi(const Block<K>& own, const Strip<K, n>& strip)
      : block(own),
        b(strip),
        values(own.template region<typename K::Values, Real[n]>()),
        level(bring_to_level()) {}

  // Leaves orthonormal columns, of which the missing ones are zero. Returns info.
  SHOAL_DEVICE int solve() const {
    bool active = level.finite();
    SHOAL_UNROLL_BY(1)
    for (int sweep = 0; active && sweep < most_jacobi_sweeps; ++sweep) {
      bool rough = false;
      SHOAL_UNROLL_BY(1)
      for (int round = 0; round < players - 1; ++round) {
        SHOAL_UNROLL_BY(1)
        for (int first = block.warp * Few::in_a_warp; first < players / 2;
             first += Block<K>::warps * Few::in_a_warp)
          rough |= turn(round, first + block.lane / Few::lanes);
        Block<K>::barrier();
      }
      active = largest_of(rough) != 0;
    }
    for (int j = block.warp; j < n; j += Block<K>::warps) {
      const ColumnNorm<Real> found(real_part(product(j, j)));
      for (int i = block.lane; i < m; i += warp_lanes) b.store(i, j, b.load(i, j) * found.inverse);
      if (block.lane == 0) values[j] = found.norm;
    }
    Block<K>::barrier();
    return active ? 1 : 0;
  }

  // Fills the missing columns in, one at a time.
  SHOAL_DEVICE void complete() const {
    Real* const weights = block.template region<typename K::Weights, Real[m]>();
    bool weighed = false;
    SHOAL_UNROLL_BY(1)
    for (int j = 0; j < K::width; ++j) {
      if (j < n && real_part(product(j, j)) != 0) continue;
      each(m, [&](int i) {
        if (weighed) return;
        weights[i] = 0;
        for (int k = 0; k < n; ++k) weights[i] += squared(b.load(i, k));
      });
      weighed = true;
      Block<K>::barrier();
      fill_in(j, weights);
    }
  }

  // The rotations have a determinant of 1. Gives the columns one too, at the expense of the least value.
  SHOAL_DEVICE void make_proper() const {
    const auto copy = b.from(0, n);
    each(n * n, [&](int e) { copy.store(e % n, e / n, b.load(e % n, e / n)); });
    bool negative = false;
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < n; ++k) {
      Block<K>::barrier();
      const Real reciprocal = orthogonal_reciprocal(copy.load(k, k), negative);
      each(n, [&](int i) {
        for (int j = k + 1; i > k && j < n; ++j)
          copy.store(i, j, minus_product(copy.load(i, j), copy.load(i, k) * reciprocal, copy.load(k, j)));
      });
    }
    int least = 0;
    for (int j = 1; j < n; ++j) least = values[j] < values[least] ? j : least;
    Block<K>::barrier();
    if (negative) {
      each(n, [&](int i) { b.store(i, least, -b.load(i, least)); });
      if (block.thread == 0) values[least] = -values[least];
    }
    Block<K>::barrier();
  }

  // Shares the numbers below `count` among the threads.
  template <class Visit>
  SHOAL_DEVICE void each(int count, Visit visit) const {
    SHOAL_UNROLL_BY(1)
    for (int i = block.thread; i < count; i += K::threads) visit(i);
  }

  const Block<K>& block;
  Strip<K, n> b;
  Real* values;
  Level<Real> level;

 private:
  SHOAL_DEVICE unsigned largest_of(unsigned number) const {
    return block.max(number, block.template region<typename K::Votes, typename Block<K>::Votes>());
  }

  // Also starts the rotations.
  SHOAL_DEVICE Level<Real> bring_to_level() const {
    unsigned size = 0;
    each(m * n, [&](int e) { size = larger(size, rough_size(b.load(e % m, e / m))); });
    // The exponent lies in the half that a vote holds.
    const Level<Real> found(largest_of(size >> 16) << 16);
    each(m * n, [&](int e) { b.store(e % m, e / m, found.raise(b.load(e % m, e / m))); });
    each(K::vectors ? n * n : 0, [&](int e) { b.store(m + e % n, e / n, e % n == e / n ? one<T>() : T{}); });
    Block<K>::barrier();
    return found;
  }

  // Of two columns, by a warp.
  SHOAL_DEVICE T product(int j, int k) const {
    T sum{};
    for (int i = block.lane; i < m; i += warp_lanes)
      sum = plus_product(sum, conjugate(b.load(i, j)), b.load(i, k));
    return Warp::sum(sum);
  }

  // Returns whether the pair was rough. One player stays where it is, and with an odd n is no column.
  SHOAL_DEVICE bool turn(int round, int pair) const {
    const int other = pair == 0 ? players - 1 : (round + players - 1 - pair) % (players - 1);
    const bool plays = pair < players / 2 && other < n;
    T* const x = b.column(plays ? (round + pair) % (players - 1) : 0);
    T* const y = b.column(plays ? other : 0);
    Real p = 0;
    Real q = 0;
    T g{};
    SHOAL_UNROLL_BY(4)
    for (int i = Few::lane(); plays && i < m; i += Few::lanes) {
      p = plus_real_product(p, x[i], x[i]);
      q = plus_real_product(q, y[i], y[i]);
      g = plus_product(g, conjugate(x[i]), y[i]);
    }
    p = Few::sum(p);
    q = Few::sum(q);
    const PairTurn<T, n> found(p, q, Few::sum(g));
    if (found.rotation.s == 0) return false;
    SHOAL_UNROLL_BY(4)
    for (int i = Few::lane(); i < (K::vectors ? m + n : m); i += Few::lanes)
      turn_pair(found.rotation, found.phase, x[i], y[i]);
    return found.rough;
  }

  // The second pass takes away what rounding left of the other columns in the first.
  SHOAL_DEVICE void fill_in(int j, Real* weights) const {
    T* const dots = block.template region<typename K::Dots, T[K::width]>();
    unsigned emptiest = 0;
    for (int i = block.lane; i < m; i += warp_lanes) emptiest = larger(emptiest, emptiness(weights[i], i));
    const auto row = static_cast<int>(Warp::max(emptiest) & emptiness_rows);
    each(m, [&](int i) { b.store(i, j, i == row ? one<T>() : T{}); });
    const int others = larger(j, n);
    SHOAL_UNROLL_BY(1)
    for (int pass = 0; pass < 2; ++pass) {
      Block<K>::barrier();
      for (int k = block.warp; k < others; k += Block<K>::warps) {
        const T dot = product(k, j);
        if (block.lane == 0) dots[k] = k == j ? T{} : dot;
      }
      Block<K>::barrier();
      each(m, [&](int i) {
        T entry = b.load(i, j);
        for (int k = 0; k < others; ++k) entry = minus_product(entry, b.load(i, k), dots[k]);
        b.store(i, j, entry);
      });
    }
    Block<K>::barrier();
    const Real inverse = inverse_root(real_part(product(j, j)));
    Block<K>::barrier();
    each(m, [&](int i) {
      b.store(i, j, b.load(i, j) * inverse);
      weights[i] += squared(b.load(i, j));
    });
    Block<K>::barrier();
  }
};

}  // namespace shoal::device
