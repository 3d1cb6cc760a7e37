#include "ratios.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

namespace shoal::test {

namespace {

// The extra range keeps the measure itself from overflowing or underflowing on the extreme cases.
using Real = long double;
using Wide = std::complex<Real>;
static_assert(std::numeric_limits<Real>::max_exponent > 4 * std::numeric_limits<double>::max_exponent);

constexpr double infinite = std::numeric_limits<double>::infinity();

Real size(Wide value) { return std::sqrt(value.real() * value.real() + value.imag() * value.imag()); }

Real column_norm(const Matrix& matrix, Index j) {
  Real sum = 0;
  for (Index i = 0; i < matrix.rows(); ++i) sum += size(matrix(i, j));
  return sum;
}

Real norm(const Matrix& matrix) {
  Real largest = 0;
  for (Index j = 0; j < matrix.columns(); ++j) largest = std::max(largest, column_norm(matrix, j));
  return largest;
}

double in_round_offs(Type type, Real error, Real scale) {
  return error == 0 ? 0 : static_cast<double>(error / (scale * precision(type).eps()));
}

}  // namespace

double factor_ratio(Type type, const Matrix& a, const Matrix& lu, const Pivots& pivots) {
  if (!all_finite(lu)) return infinite;
  const Index n = a.rows();
  Matrix swapped = a;
  for (Index i = 0; i < n; ++i) swapped.swap_rows(i, pivots[i] - 1);

  Real error = 0;
  for (Index j = 0; j < n; ++j) {
    Real sum = 0;
    for (Index i = 0; i < n; ++i) {
      Wide difference = swapped(i, j);
      for (Index k = 0; k <= std::min(i, j); ++k) difference -= Wide(k == i ? 1 : lu(i, k)) * Wide(lu(k, j));
      sum += size(difference);
    }
    error = std::max(error, sum);
  }
  return in_round_offs(type, error, static_cast<Real>(n) * norm(a));
}

double solve_ratio(Type type, const Matrix& a, const Matrix& x, const Matrix& b) {
  if (!all_finite(x)) return infinite;
  const Real norm_a = norm(a);
  double worst = 0;
  for (Index j = 0; j < b.columns(); ++j) {
    Real error = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      Wide residual = b(i, j);
      for (Index k = 0; k < a.columns(); ++k) residual -= Wide(a(i, k)) * Wide(x(k, j));
      error += size(residual);
    }
    worst = std::max(worst, in_round_offs(type, error, norm_a * column_norm(x, j)));
  }
  return worst;
}

}  // namespace shoal::test
