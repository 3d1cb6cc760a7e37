// Cramer's rule for orders 1 to 3 in one thread, with the guards that make it as safe as LU.
//
// The rule is neither backward stable nor safe from overflow, so its answer is accepted only if
//   - the matrix's size keeps products of N entries within range,
//   - the determinant is so far from zero that LU could meet no zero pivot, and
//   - the residual, measured, is as small as LU's would be.
#pragma once

#include "base/division.cuh"
#include "base/team.cuh"

namespace shoal::device {

template <int N, class T>
SHOAL_DEVICE T cofactor(const Column<T, N>* a, int i, int j) {
  if constexpr (N == 1) {
    return one<T>();
  } else if constexpr (N == 2) {
    return i == j ? a[1 - j][1 - i] : -a[1 - j][1 - i];
  } else {
    // Taking the other rows and columns in cyclic order supplies the sign.
    const Column<T, N>& left = a[(j + 1) % 3];
    const Column<T, N>& right = a[(j + 2) % 3];
    return minus_product(left[(i + 1) % 3] * right[(i + 2) % 3], left[(i + 2) % 3], right[(i + 1) % 3]);
  }
}

// Row j of the adjugate, times a column.
template <int N, class T>
SHOAL_DEVICE T expand(const Column<T, N>* a, int j, const Column<T, N>& column) {
  T sum = cofactor(a, 0, j) * column[0];
  SHOAL_UNROLL
  for (int i = 1; i < N; ++i) sum = minus_product(sum, -cofactor(a, i, j), column[i]);
  return sum;
}

template <int N, class T>
SHOAL_DEVICE RealOf<T> norm(const Column<T, N>& column) {
  RealOf<T> sum = magnitude(column[0]);
  SHOAL_UNROLL
  for (int i = 1; i < N; ++i) sum += magnitude(column[i]);
  return sum;
}

// Solves for the first `width` of W columns, or returns false. Every comparison fails on NaN.
template <int W, int N, class T>
SHOAL_DEVICE bool try_cramer(const Column<T, N>* a, const Column<T, N>* b, int width, Column<T, N>* x) {
  using Real = RealOf<T>;
  using F = Format<Real>;
  const Real eps = power_of_two<Real>(-F::digits);
  constexpr int safe_exponent = (F::bias - F::digits - 2) / 3;

  Real size = norm(a[0]);
  SHOAL_UNROLL
  for (int j = 1; j < N; ++j) size = larger(size, norm(a[j]));
  Real least = 256 * eps;
  SHOAL_UNROLL
  for (int j = 0; j < N; ++j) least *= size;
  const T determinant = expand(a, 0, a[0]);
  bool good = size > power_of_two<Real>(-safe_exponent) && size < power_of_two<Real>(safe_exponent) &&
              magnitude(determinant) > least;

  const Divisor<T> divisor(determinant);
  SHOAL_UNROLL
  for (int c = 0; c < W; ++c) {
    Column<T, N> residual = b[c];
    SHOAL_UNROLL
    for (int j = 0; j < N; ++j) {
      x[c][j] = expand(a, j, b[c]) / divisor;
      SHOAL_UNROLL
      for (int i = 0; i < N; ++i) residual[i] = minus_product(residual[i], a[j][i], x[c][j]);
    }
    // 4 eps, with the rounding of the residual itself and the slack of |re| + |im|, stays under LAPACK's 30.
    const Real allowed = size * norm(x[c]) * (4 * eps);
    good &= c >= width || (norm(residual) <= allowed && allowed >= smallest_normal<Real>() &&
                           allowed <= power_of_two<Real>(F::bias));
  }
  return good;
}

}  // namespace shoal::device
