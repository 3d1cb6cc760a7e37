// Factors a band matrix as LAPACK's gbtrf does. Column j of the factors has U down to its diagonal in the
// first kl + ku + 1 rows, and then the multipliers of step j, which later exchanges do not move.
#pragma once

#include "band/matrices.cuh"
#include "band/window.cuh"

namespace shoal::device {

template <class K>
constexpr int factor_rows = 2 * K::kl + K::ku + 1;

// Returns info. The factors may lie over the matrix, since each entry is read before its place is written.
template <class K, class Matrix, class Factors, class Pivots>
SHOAL_DEVICE int factor_band(const Matrix& matrix, const Factors& factors, const Pivots& pivots,
                             bool wanted) {
  using W = typename K::Window;
  constexpr int diagonal = K::kl + K::ku;
  const int n = matrix.n;
  const int lane = Team<W::lanes>::lane();
  SHOAL_UNROLL_BY(1)
  for (int j = 0; wanted && j < smaller(diagonal, n); ++j) {
    SHOAL_UNROLL_BY(1)
    for (int i = lane; i < diagonal - j; i += W::lanes) factors(i, j) = {};
  }

  Window<K> window;
  SHOAL_UNROLL_BY(1)
  for (int start = 0; start < n + K::kl; start += W::run) {
    BandRow<K> rows[W::run];
    SHOAL_UNROLL
    for (int r = 0; r < W::run; ++r) matrix.row(start + r, lane * W::slots, rows[r].a);
    start_loads();
    SHOAL_UNROLL
    for (int r = 0; r < W::run; ++r) {
      const auto step = window.take(rows[r], start + r);
      const int k = start + r - K::kl;
      const bool stores = wanted && k >= 0 && k < n;
      SHOAL_UNROLL
      for (int s = 0; s < W::slots; ++s) {
        const int right = lane * W::slots + s;
        factors.store(stores && right <= diagonal && k + right < n, diagonal - right, k + right,
                      rows[r].a[s]);
      }

      // A NaN can make a row past the end look best.
      pivots.store(stores && lane == 0, k, 0, smaller(k + step.row + 1, n));
      SHOAL_UNROLL
      for (int below = 1; below <= K::kl; ++below)
        factors.store(stores && lane == 0, diagonal + below, k, step.multipliers[below]);
    }
  }
  return info_of(window, matrix);
}

template <class K>
SHOAL_DEVICE void band_factor(const Arguments& arguments) {
  using Lanes = Team<K::Window::lanes>;
  const auto system = Assignment<K>::in_block(arguments, Lanes::index());
  if (!Lanes::must_detour(system.wanted)) return;
  const typename K::Matrix matrix(arguments, system.k);
  const int info =
      factor_band<K>(matrix, View<K, typename K::Factors>(arguments, system.k, factor_rows<K>, matrix.n),
                     View<K, typename K::Pivots, int>(arguments, system.k, matrix.n), system.wanted);
  if (system.wanted && Lanes::leads()) report(arguments, system.k, info);
}

}  // namespace shoal::device
