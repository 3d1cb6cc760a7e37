// How well a system was solved, judged on the CPU from A, B and X alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "chunk_operand.hpp"

namespace shoal::command {

/// Its range holds the square of any product of two Ts, so that norms need no scaling.
template <class T>
using WideReal = std::conditional_t<std::is_same_v<RealOf<T>, float>, double, long double>;
static_assert(std::numeric_limits<long double>::max_exponent > 5 * std::numeric_limits<double>::max_exponent);

template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, WideReal<T>, std::complex<WideReal<T>>>;

template <class W>
RealOf<W> magnitude(W value) {
  if constexpr (std::is_floating_point_v<W>) {
    return std::abs(value);
  } else {
    return std::sqrt(value.real() * value.real() + value.imag() * value.imag());
  }
}

/// Keeps a huge figure a number, which JSON can hold and a script can compare.
template <class Real>
double saturated(Real value) {
  return static_cast<double>(std::min<Real>(value, std::numeric_limits<double>::max()));
}

/// LAPACK's eps.
template <class T>
inline constexpr RealOf<T> unit_roundoff = std::numeric_limits<RealOf<T>>::epsilon() / 2;

/// The 1-norm of the first n rows and columns of system k, passing over any column with a NaN.
template <class T>
WideReal<T> matrix_norm(const ChunkOperand<T>& a, std::int64_t k, std::int64_t n) {
  WideReal<T> norm = 0;
  for (std::int64_t j = 0; j < n; ++j) {
    WideReal<T> sum = 0;
    for (std::int64_t i = 0; i < n; ++i) sum += magnitude(Wide<T>(a(k, i, j)));
    norm = std::max(norm, sum);
  }
  return norm;
}

/// Entry (i, column) of B - A X for system k, in more precision than T has.
template <class T>
Wide<T> residual_at(const ChunkOperand<T>& a, const ChunkOperand<T>& b, const ChunkOperand<T>& x,
                    std::int64_t k, std::int64_t n, std::int64_t i, std::int64_t column) {
  Wide<T> r(b(k, i, column));
  for (std::int64_t j = 0; j < n; ++j) r -= Wide<T>(a(k, i, j)) * Wide<T>(x(k, j, column));
  return r;
}

/// norm(b - A x) / (norm(A) norm(x) eps) in 1-norms, for the worst column of system k. It is NaN exactly
/// when A, B or X holds a NaN or an infinity.
template <class T>
double residual_ratio(const ChunkOperand<T>& a, const ChunkOperand<T>& b, const ChunkOperand<T>& x,
                      std::int64_t k, std::int64_t n, std::int64_t columns) {
  using Real = WideReal<T>;
  const Real a_norm = matrix_norm(a, k, n);

  Real worst = 0;
  for (std::int64_t column = 0; column < columns; ++column) {
    Real r_norm = 0;
    Real x_norm = 0;
    for (std::int64_t i = 0; i < n; ++i) {
      r_norm += magnitude(residual_at(a, b, x, k, n, i, column));
      x_norm += magnitude(Wide<T>(x(k, i, column)));
    }
    // Every element has entered r_norm, and finite ones cannot overflow it.
    if (!std::isfinite(r_norm)) return std::numeric_limits<double>::quiet_NaN();
    if (r_norm > 0) worst = std::max(worst, r_norm / (a_norm * x_norm * unit_roundoff<T>));
  }
  return saturated(worst);
}

/// The largest |x_i - 1| in the first column of system k.
template <class T>
double distance_from_ones(const ChunkOperand<T>& x, std::int64_t k, std::int64_t n) {
  WideReal<T> worst = 0;
  for (std::int64_t i = 0; i < n; ++i) worst = std::max(worst, magnitude(Wide<T>(x(k, i, 0)) - Wide<T>(1)));
  return saturated(worst);
}

}  // namespace shoal::command
