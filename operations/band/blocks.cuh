// Solves a block-tridiagonal system by a thread or some lanes. With A, D and C for the blocks of a block row,
//
//   S = D - A G'    G = S \ C    y = S \ (b - A y')    on the way down, and    x = y - G x'    on the way up,
//
// where a prime marks the block row just left. Rows are exchanged only within S. That is stable while G stays
// small, so a system with a large G has its residual checked before any of x is written.
//
// Column j of S and G is with lane j % K::lanes, and every lane has y. G and y wait in scratch memory, from
// which the way up takes them by rows.
#pragma once

#include "band/operands.cuh"
#include "band/scratch.cuh"
#include "band/step.cuh"

namespace shoal::device {

// One diagonal's blocks.
template <class K, class P>
class BlockDiagonal {
  using T = typename K::Element;
  static constexpr bool stacked = P::layout == Layout::row_major;

 public:
  SHOAL_DEVICE BlockDiagonal(const Arguments& arguments, Index k, int count)
      : count_(count), view_(arguments, k, stacked ? count * K::n : K::n, stacked ? K::n : count * K::n) {}

  // Zero for a block or a column that there is not.
  SHOAL_DEVICE T operator()(int block, int i, int j) const {
    const bool exists = block >= 0 && block < count_ && j < K::n;
    return stacked ? view_.load(exists, block * K::n + i, j) : view_.load(exists, i, block * K::n + j);
  }

 private:
  int count_;
  View<K, P> view_;
};

template <class K>
class BlockThomas {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Lanes = Team<K::lanes>;
  static constexpr int n = K::n;
  static constexpr int slots = (n + K::lanes - 1) / K::lanes;

 public:
  SHOAL_DEVICE BlockThomas(const Arguments& arguments, const Assignment<K>& system, T* scratch)
      : count_(length_of<K>(arguments)),
        lower_(arguments, system.k, count_ - 1),
        middle_(arguments, system.k, count_),
        upper_(arguments, system.k, count_ - 1),
        sides_(arguments, system.k, count_ * n),
        scratch_(scratch),
        wanted_(system.wanted) {}

  // Returns info. A system that needs checking takes all of its right-hand sides through twice.
  SHOAL_DEVICE int solve() {
    bool checked = false;
    bool checks = false;
    SHOAL_UNROLL_BY(1)
    for (Index first = 0; first < sides_.columns;) {
      const int suspect = descend(static_cast<int>(first));
      if (first == 0 && !checked) checks = Lanes::must_detour(suspect != 0 && info_ == 0);
      ascend(static_cast<int>(first), checks);
      if (checks && suspect != 0 && info_ == 0 && !has_small_residual(static_cast<int>(first)))
        info_ = suspect;
      first += K::width;
      if (checks && first >= sides_.columns) {
        checked = true;
        checks = false;
        first = 0;
      }
      Lanes::barrier();
    }
    return info_;
  }

 private:
  // G's columns, and then y's.
  SHOAL_DEVICE T& kept(int block, int i, int j) const {
    return scratch_[(static_cast<Index>(block) * n * (n + K::width) + j * n + i) * K::systems];
  }
  static SHOAL_DEVICE int own(int slot) { return slot * K::lanes + Lanes::lane(); }

  template <class Diagonal>
  static SHOAL_DEVICE void load(const Diagonal& diagonal, int block, T (&columns)[slots][n]) {
    SHOAL_UNROLL
    for (int e = 0; e < slots * n; ++e) columns[e / n][e % n] = diagonal(block, e % n, own(e / n));
  }

  // Returns the first column, counted from 1, of the first block whose G is large.
  SHOAL_DEVICE int descend(int first) {
    T g[slots][n] = {};
    T y[K::width][n] = {};
    unsigned from_end = 0;
    SHOAL_UNROLL_BY(1)
    for (int block = 0; block < count_; ++block) {
      T s[slots][n];
      T b[K::width][n];
      load(middle_, block, s);
      SHOAL_UNROLL
      for (int e = 0; e < K::width * n; ++e)
        b[e / n][e % n] = sides_.b.load(first + e / n < sides_.columns, block * n + e % n, first + e / n);
      SHOAL_UNROLL_BY(K::unrolled)
      for (int j = 0; j < n; ++j) {
        SHOAL_UNROLL
        for (int i = 0; i < n; ++i) {
          const T entry = lower_(block - 1, i, j);
          SHOAL_UNROLL
          for (int c = 0; c < slots; ++c) s[c][i] = minus_product(s[c][i], entry, g[c][j]);
          SHOAL_UNROLL
          for (int c = 0; c < K::width; ++c) b[c][i] = minus_product(b[c][i], entry, y[c][j]);
        }
      }
      load(upper_, block, g);
      SHOAL_UNROLL
      for (int e = 0; e < K::width * n; ++e) y[e / n][e % n] = b[e / n][e % n];
      eliminate(block, s, g, y);
      substitute(s, g, y);
      if (save(block, g, y) && from_end == 0) from_end = count_ - block;
    }
    Lanes::barrier();
    from_end = Lanes::max(from_end);
    return from_end == 0 ? 0 : (count_ - static_cast<int>(from_end)) * n + 1;
  }

  SHOAL_DEVICE void eliminate(int block, T (&s)[slots][n], T (&g)[slots][n], T (&y)[K::width][n]) {
    SHOAL_UNROLL_BY(K::unrolled)
    for (int j = 0; j < n; ++j) {
      T column[n];
      SHOAL_UNROLL
      for (int i = 0; i < n; ++i) {
        if (i >= j) column[i] = Lanes::broadcast(s[j / K::lanes][i], j);
      }
      const Step<T, n> step(column, j);
      info_ = info_ == 0 && is_zero(step.pivot) ? block * n + j + 1 : info_;
      SHOAL_UNROLL
      for (int c = 0; c < slots; ++c) {
        if (c >= j / K::lanes) step.apply(s[c]);
        step.apply(g[c]);
      }
      SHOAL_UNROLL
      for (int c = 0; c < K::width; ++c) step.apply(y[c]);
    }
  }

  static SHOAL_DEVICE void substitute(const T (&s)[slots][n], T (&g)[slots][n], T (&y)[K::width][n]) {
    SHOAL_UNROLL_BY(K::unrolled)
    for (int j = n - 1; j >= 0; --j) {
      const Pivot<T> pivot(Lanes::broadcast(s[j / K::lanes][j], j));
      SHOAL_UNROLL
      for (int c = 0; c < slots; ++c) g[c][j] = pivot.quotient(g[c][j]);
      SHOAL_UNROLL
      for (int c = 0; c < K::width; ++c) y[c][j] = pivot.quotient(y[c][j]);
      SHOAL_UNROLL
      for (int i = 0; i < n; ++i) {
        if (i >= j) continue;
        const T entry = Lanes::broadcast(s[j / K::lanes][i], j);
        SHOAL_UNROLL
        for (int c = 0; c < slots; ++c) g[c][i] = minus_product(g[c][i], entry, g[c][j]);
        SHOAL_UNROLL
        for (int c = 0; c < K::width; ++c) y[c][i] = minus_product(y[c][i], entry, y[c][j]);
      }
    }
  }

  // Returns whether one of this lane's columns of G is large, or is NaN.
  SHOAL_DEVICE bool save(int block, const T (&g)[slots][n], const T (&y)[K::width][n]) const {
    constexpr Real safe_norm = 2;
    bool large = false;
    SHOAL_UNROLL
    for (int c = 0; c < slots; ++c) {
      Real norm = 0;
      SHOAL_UNROLL
      for (int i = 0; i < n; ++i) {
        norm += magnitude(g[c][i]);
        if (own(c) < n) kept(block, i, own(c)) = g[c][i];
      }
      large |= !(norm <= safe_norm);
    }
    SHOAL_UNROLL
    for (int e = 0; e < K::width * n; ++e) {
      if (Lanes::leads()) kept(block, e % n, n + e / n) = y[e / n][e % n];
    }
    return large;
  }

  // For a check, x takes the place of y instead.
  SHOAL_DEVICE void ascend(int first, bool checks) const {
    const bool stores = wanted_ && !checks && sides_.writes(info_);
    T x[K::width][slots] = {};
    SHOAL_UNROLL_BY(1)
    for (int block = count_ - 1; block >= 0; --block) {
      T next[K::width][slots];
      SHOAL_UNROLL
      for (int e = 0; e < K::width * slots; ++e)
        next[e / slots][e % slots] = kept(block, smaller(own(e % slots), n - 1), n + e / slots);
      SHOAL_UNROLL
      for (int e = 0; e < n * K::width; ++e) {
        const int j = e / K::width;
        const T unknown = Lanes::broadcast(x[e % K::width][j / K::lanes], j);
        SHOAL_UNROLL
        for (int r = 0; r < slots; ++r)
          next[e % K::width][r] =
              minus_product(next[e % K::width][r], kept(block, smaller(own(r), n - 1), j), unknown);
      }
      Lanes::barrier();
      SHOAL_UNROLL
      for (int e = 0; e < K::width * slots; ++e) {
        const int c = e / slots;
        const int i = own(e % slots);
        const T unknown = x[c][e % slots] = next[c][e % slots];
        if (checks && i < n) kept(block, i, n + c) = unknown;
        sides_.x.store(stores && i < n && first + c < sides_.columns, block * n + i, first + c,
                       Sides<K>::shown(unknown, info_));
      }
    }
    Lanes::barrier();
  }

  // LAPACK's test, with room for the rounding of the residual itself. Each lane works all of it out. An input
  // that is not finite passes, since that sets no info.
  SHOAL_DEVICE bool has_small_residual(int first) const {
    bool small = true;
    SHOAL_UNROLL_BY(1)
    for (int c = 0; c < K::width && first + c < sides_.columns; ++c) {
      Real norm_a = 0;
      Real norm_x = 0;
      Real norm_r = 0;
      Real nan_unless_finite = 0;
      SHOAL_UNROLL_BY(1)
      for (int row = 0; row < count_ * n; ++row) {
        const int block = row / n;
        const int i = row % n;
        T residual = sides_.b(row, first + c);
        Real column_norm = 0;
        nan_unless_finite += 0 * magnitude(residual);
        SHOAL_UNROLL_BY(1)
        for (int j = 0; j < n; ++j) {
          residual = minus_product(residual, lower_(block - 1, i, j), kept(larger(block - 1, 0), j, n + c));
          residual = minus_product(residual, middle_(block, i, j), kept(block, j, n + c));
          residual =
              minus_product(residual, upper_(block, i, j), kept(smaller(block + 1, count_ - 1), j, n + c));
          column_norm += magnitude(upper_(block - 1, j, i)) + magnitude(middle_(block, j, i)) +
                         magnitude(lower_(block, j, i));
        }
        nan_unless_finite += 0 * column_norm;
        norm_a = larger(norm_a, column_norm);
        norm_x += magnitude(kept(block, i, n + c));
        norm_r += magnitude(residual);
      }
      const Real allowed = 12 * power_of_two<Real>(-Format<Real>::digits) * norm_a;
      small &= is_nan(nan_unless_finite) || norm_r == 0 || norm_r / norm_x <= allowed;
    }
    return small;
  }

  int count_;
  BlockDiagonal<K, typename K::Dl> lower_;
  BlockDiagonal<K, typename K::D> middle_;
  BlockDiagonal<K, typename K::Du> upper_;
  Sides<K> sides_;
  T* scratch_;
  bool wanted_;
  int info_ = 0;
};

template <class K>
SHOAL_DEVICE void btsv(const Arguments& arguments) {
  using Lanes = Team<K::lanes>;
  const Block<K> block;
  const Scratch<K> scratch(block, arguments);
  const auto system = Assignment<K>::in_block(arguments, Lanes::index());
  if (Lanes::must_detour(system.wanted)) {
    const int info = BlockThomas<K>(arguments, system, scratch.data() + Lanes::index()).solve();
    if (system.wanted && Lanes::leads()) report(arguments, system.k, info);
  }
}

}  // namespace shoal::device
