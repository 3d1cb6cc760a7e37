// The arithmetic of the checks, on packed column-major matrices on the host.
//
// An exact ratio takes n^2 steps a column, which at large orders is far longer than the solve. Columns are
// then added up in a few groups, each checked as one: every entry still counts, and as rounding errors add in
// quadrature the ratio keeps its scale. Sums are in long double, so that they add no error of their own.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::bench::host {

using Value = std::complex<double>;
using Matrix = std::vector<Value>;
using Sum = std::complex<long double>;
using Column = std::vector<Sum>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double worse(double a, double b) { return std::isnan(b) ? infinity : std::max(a, b); }

/// The 1-norm. Several times quicker than std::abs, whose care for overflow these numbers do not need.
template <class Values>
double norm(const Values& column) {
  double sum = 0;
  for (const auto& entry : column) {
    const Value value(entry);
    sum += std::sqrt(value.real() * value.real() + value.imag() * value.imag());
  }
  return sum;
}

inline std::span<const Value> column_of(const Matrix& matrix, std::int64_t n, std::int64_t j) {
  return std::span(matrix).subspan(j * n, n);
}

inline double matrix_norm(const Matrix& matrix, std::int64_t n) {
  double largest = 0;
  for (std::int64_t j = 0; j < std::ssize(matrix) / n; ++j)
    largest = worse(largest, norm(column_of(matrix, n, j)));
  return largest;
}

inline void add(Column& sum, std::span<const Value> values) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += values[i];
}

inline void subtract(std::span<Sum> sum, std::span<const Value> values, Sum factor) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] -= Sum(values[i]) * factor;
}

inline std::int64_t groups_of(std::int64_t entries, std::int64_t columns) {
  constexpr std::int64_t steps_a_system = 1 << 17;
  return std::clamp<std::int64_t>(steps_a_system / entries, 1, columns);
}

/// The first is conjugated.
inline Sum dot(std::span<const Value> values, std::span<const Sum> sum) {
  Sum total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) total += Sum(std::conj(values[i])) * sum[i];
  return total;
}

/// op(A), for an A of `rows` rows.
Matrix applied(Op op, const Matrix& a, std::int64_t rows);

/// The problem's triangle, with zeros in the other.
Matrix triangle_of(Matrix a, const generator::Problem& problem);

/// The Hermitian matrix that the problem's triangle stands for.
Matrix hermitian_of(Matrix a, const generator::Problem& problem);

Matrix identity(std::int64_t n);

struct Reference {
  Sum determinant;
  double condition = 0;  // in the 1-norm
};

/// By Gauss-Jordan elimination with partial pivoting, which takes n^3 steps.
Reference reference_for(Matrix a, std::int64_t n);

}  // namespace shoal::bench::host
