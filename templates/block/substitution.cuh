// Blocked forward and back substitution of a strip. For each panel of the factors, a thread takes a column
// through the panel's triangle, and then all update the other rows.
#pragma once

#include "block/exchanges.cuh"
#include "block/rank_update.cuh"

namespace shoal::device {

// A diagonal in shared memory.
template <class T>
struct SharedDiagonal {
  const Divisor<T>* divisors;

  SHOAL_DEVICE T divide(T entry, int i) const { return entry / divisors[i]; }
};

template <class Region, class K>
SHOAL_DEVICE Divisor<typename K::Element>* divisors_in(const Block<K>& block) {
  return block.template region<Region, Divisor<typename K::Element>[K::n]>();
}

// Needs a barrier before it is used.
template <class K, class Factors, class T>
SHOAL_DEVICE SharedDiagonal<T> share_diagonal(const Block<K>& block, const Factors& factors,
                                              Divisor<T>* room) {
  for (int i = block.thread; i < K::n; i += K::threads) room[i] = Divisor<T>(factors.load(i, i));
  return {room};
}

// For factors whose rows the strip has been put in the order of.
struct NoExchanges {};

template <class K, class T>
SHOAL_DEVICE void gather(NoExchanges /*none*/, int k, T* column, T* x) {
  SHOAL_UNROLL
  for (int m = 0; m < K::panel_width; ++m) x[m] = in_panel<K>(k, m) ? column[k + m] : T{};
}

// Leaves the diagonal block's own rows to be overwritten.
template <class K, class T>
SHOAL_DEVICE void gather(const Exchanges<K>* all, int k, T* column, T* x) {
  const Exchanges<K> exchanges = all[k / K::panel_width];
  T displaced[K::panel_width];
  gather<K>(NoExchanges{}, k, column, displaced);
  SHOAL_UNROLL
  for (int m = 0; m < K::panel_width; ++m) x[m] = in_panel<K>(k, m) ? column[exchanges.source[m]] : T{};
  SHOAL_UNROLL
  for (int m = 0; m < K::panel_width; ++m) {
    if (in_panel<K>(k, m)) column[exchanges.target[m]] = displaced[m];
  }
}

template <Triangle Which, class K, int Most, class Factors, class AnyDiagonal, class AnyExchanges>
SHOAL_DEVICE void solve_triangle(const Block<K>& block, const Factors& factors, const AnyDiagonal& diagonal,
                                 AnyExchanges exchanges, int k, const Strip<K, Most>& strip) {
  const auto triangle = factors.from(k, k);
  SHOAL_UNROLL_BY(1)
  for (int j = strip.first + block.thread; j < strip.end; j += K::threads) {
    typename K::Element x[K::panel_width];
    gather<K>(exchanges, k, strip.column(j), x);
    SHOAL_UNROLL
    for (int step = 0; step < K::panel_width; ++step) {
      const int m = Which == Triangle::lower ? step : K::panel_width - 1 - step;
      if (!in_panel<K>(k, m)) continue;
      x[m] = diagonal.divide(x[m], k + m);
      SHOAL_UNROLL
      for (int i = 0; i < K::panel_width; ++i) {
        const bool waiting = Which == Triangle::lower ? i > m && in_panel<K>(k, i) : i < m;
        if (waiting) x[i] = minus_product(x[i], triangle.load(i, m), x[m]);
      }
    }
    SHOAL_UNROLL
    for (int m = 0; m < K::panel_width; ++m) {
      if (in_panel<K>(k, m)) strip.column(j)[k + m] = x[m];
    }
  }
  Block<K>::barrier();
}

// Through the factors' columns from `begin` on.
template <class K, int Most, class Factors, class AnyDiagonal, class AnyExchanges>
SHOAL_DEVICE void substitute_down(const Block<K>& block, const Factors& factors, const AnyDiagonal& diagonal,
                                  AnyExchanges exchanges, const Strip<K, Most>& strip, int begin = 0) {
  SHOAL_UNROLL_BY(1)
  for (int k = begin; k < K::n; k += K::panel_width) {
    solve_triangle<Triangle::lower>(block, factors, diagonal, exchanges, k, strip);
    if (k == last_panel<K>) break;
    update<Triangle::lower>(block, factors, k, strip);
    Block<K>::barrier();
  }
}

template <class K, int Most, class Factors, class AnyDiagonal>
SHOAL_DEVICE void substitute_up(const Block<K>& block, const Factors& factors, const AnyDiagonal& diagonal,
                                const Strip<K, Most>& strip) {
  SHOAL_UNROLL_BY(1)
  for (int k = last_panel<K>; k >= 0; k -= K::panel_width) {
    solve_triangle<Triangle::upper>(block, factors, diagonal, NoExchanges{}, k, strip);
    if (k == 0) break;
    update<Triangle::upper>(block, factors, k, strip);
    Block<K>::barrier();
  }
}

}  // namespace shoal::device
