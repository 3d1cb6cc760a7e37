// Solves from the factors of band/factor.cuh. A thread takes one right-hand side of one system, here called a
// side, and a block takes K::systems sides at a turn.
#pragma once

#include "band/factor.cuh"
#include "block/block.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

// Takes column c of b to that of x, which holds what the way down leaves for the way up. Each run's loads
// come before its stores. A run that is Inside meets neither end of the system, and needs no tests.
template <class K, class Factors, class Pivots, class To>
class Substitution {
  using T = typename K::Element;
  static constexpr int diagonal = K::kl + K::ku;

 public:
  SHOAL_DEVICE Substitution(const Ordering<K>& order, const Factors& factors, const Pivots& pivots,
                            const To& x, int c)
      : order_(order), factors_(factors), pivots_(pivots), x_(x), c_(c) {}

  template <class From>
  SHOAL_DEVICE void down(const From& b) const {
    T y[K::kl + 1] = {};
    SHOAL_UNROLL_BY(1)
    for (int start = 0; start < order_.n + K::kl; start += K::run) {
      if (start >= K::kl && start + K::run <= order_.n) {
        run_down<true>(b, start, y);
      } else {
        run_down<false>(b, start, y);
      }
    }
  }

  // divide(y, k, entry) divides by U's diagonal entry k, for which the factors have `entry`. Factors on chip
  // have the rest of each column of U divided already.
  template <class Divide>
  SHOAL_DEVICE void up(Divide divide) const {
    T owed[diagonal + 1] = {};  // by the next rows, for the unknowns that have been found
    SHOAL_UNROLL_BY(1)
    for (int start = order_.n - 1; start >= 0; start -= K::run) {
      if (start + 1 - K::run >= diagonal) {
        run_up<true>(divide, start, owed);
      } else {
        run_up<false>(divide, start, owed);
      }
    }
  }

 private:
  // Step i takes in entry i of b, and finishes entry i - kl.
  template <bool Inside, class From>
  SHOAL_DEVICE void run_down(const From& b, int start, T (&y)[K::kl + 1]) const {
    const int n = order_.n;
    T loaded[K::run][K::kl + 1];  // the entry of b, and then the multipliers
    int rows[K::run];
    SHOAL_UNROLL
    for (int r = 0; r < K::run; ++r) {
      const int k = start + r - K::kl;
      loaded[r][0] = b.load(Inside || start + r < n, order_.original(start + r), c_);
      rows[r] = pivots_.load(Inside || (k >= 0 && k < n), k, 0, k + 1);
      SHOAL_UNROLL
      for (int below = 1; below <= K::kl; ++below)
        loaded[r][below] = factors_.load(Inside || (k >= 0 && k + below < n), diagonal + below, k);
    }
    if constexpr (!K::on_chip) start_loads();
    SHOAL_UNROLL
    for (int r = 0; r < K::run; ++r) {
      const int k = start + r - K::kl;
      const unsigned row = static_cast<unsigned>(rows[r]) - (k + 1);
      y[K::kl] = loaded[r][0];
      exchange(y, 0, static_cast<int>(row));
      const T top = y[0];
      const bool possible = K::factors || (row <= K::kl && (Inside || rows[r] <= n));
      x_.store(Inside || (k >= 0 && k < n), order_.original(k), c_, possible ? top : not_a_number<T>());
      SHOAL_UNROLL
      for (int below = 1; below <= K::kl; ++below)
        y[below - 1] = minus_product(y[below], loaded[r][below], top);
    }
  }

  template <bool Inside, class Divide>
  SHOAL_DEVICE void run_up(Divide divide, int start, T (&owed)[diagonal + 1]) const {
    T y[K::run];
    T u[K::run][diagonal + 1];
    SHOAL_UNROLL
    for (int r = 0; r < K::run; ++r) {
      const int k = start - r;
      y[r] = x_.load(Inside || k >= 0, order_.original(k), c_);
      SHOAL_UNROLL
      for (int above = 0; above <= diagonal; ++above)
        u[r][above] = factors_.load(Inside || k >= above, diagonal - above, k);
    }
    if constexpr (!K::on_chip) start_loads();
    SHOAL_UNROLL
    for (int r = 0; r < K::run; ++r) {
      // Each entry of y is added as early as it can be, which keeps that out of the chain of steps.
      const T rest = r == 0 || diagonal == 0 ? y[r] + owed[0] : owed[0];
      y[r] = divide(rest, Inside ? start - r : larger(start - r, 0), u[r][0]);
      SHOAL_UNROLL
      for (int above = 1; above <= diagonal; ++above) {
        const T sum = above == 1 && r + 1 < K::run ? y[(r + 1) % K::run] + owed[1] : owed[above];
        owed[above - 1] = minus_product(sum, u[r][above], K::on_chip ? rest : y[r]);
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < K::run; ++r) x_.store(Inside || start >= r, order_.original(start - r), c_, y[r]);
  }

  Ordering<K> order_;
  Factors factors_;
  Pivots pivots_;
  To x_;
  int c_;
};

// The launch's side number `side`.
template <class K>
struct OneSide {
  SHOAL_DEVICE OneSide(const Arguments& arguments, Index side)
      : system(arguments, arguments.first + side / nrhs_of<K>(arguments)),
        column(static_cast<int>(side % nrhs_of<K>(arguments))),
        sides(arguments, system.k, length_of<K>(arguments)) {}

  static SHOAL_DEVICE Index count(const Arguments& arguments) {
    return (arguments.end - arguments.first) * nrhs_of<K>(arguments);
  }

  Assignment<K> system;
  int column;
  Sides<K> sides;
};

template <class K>
SHOAL_DEVICE void band_substitute(const Arguments& arguments) {
  using T = typename K::Element;
  const Ordering<K> order{length_of<K>(arguments)};
  SHOAL_UNROLL_BY(1)
  for (Index side = static_cast<Index>(block_index()) * K::systems + thread_index();
       side < OneSide<K>::count(arguments); side += static_cast<Index>(block_count()) * K::systems) {
    const OneSide<K> own(arguments, side);
    if (!own.system.wanted) continue;
    const View<K, typename K::A> factors(arguments, own.system.k, factor_rows<K>, order.n);
    const View<K, typename K::Pivots, int> pivots(arguments, own.system.k, order.n);
    const Substitution substitution(order, factors, pivots, own.sides.x, own.column);
    substitution.down(own.sides.b);
    substitution.up([](T y, int, T entry) { return Pivot<T>(entry).quotient(y); });
  }
}

}  // namespace shoal::device
