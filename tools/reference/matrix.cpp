#include "matrix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <sstream>
#include <utility>

#include "problem/problem.hpp"

namespace shoal::reference {

double Precision::eps() const { return power_of_two(-digits); }

double Precision::huge() const { return power_of_two(1 - normal_exponent); }

bool is_single(Type type) { return type == Type::f32 || type == Type::c64; }

Precision precision(Type type) {
  if (is_single(type)) {
    return {.digits = 24, .subnormal_exponent = -149, .normal_exponent = -126, .safe_exponent = 105};
  }
  return {.digits = 53, .subnormal_exponent = -1074, .normal_exponent = -1022, .safe_exponent = 972};
}

Matrix Matrix::by_rows(std::initializer_list<std::initializer_list<double>> rows) {
  Matrix transposed(std::ssize(*rows.begin()), std::ssize(rows));
  auto next = transposed.values_.begin();
  for (const auto& row : rows) next = std::ranges::copy(row, next).out;
  return applied(Op::transpose, transposed);
}

Matrix Matrix::column(const std::vector<std::int32_t>& integers) {
  Matrix matrix(std::ssize(integers), 1);
  std::ranges::copy(integers, matrix.values_.begin());
  return matrix;
}

Matrix Matrix::diagonal(Index n, Value value) { return with_diagonal({n, n}, value); }

void Matrix::scale_row(Index i, Value factor) {
  for (Index j = 0; j < columns_; ++j) (*this)(i, j) *= factor;
}

void Matrix::scale_column(Index j, Value factor) {
  for (Index i = 0; i < rows_; ++i) (*this)(i, j) *= factor;
}

void Matrix::swap_rows(Index first, Index second) {
  for (Index j = 0; j < columns_; ++j) std::swap((*this)(first, j), (*this)(second, j));
}

double power_of_two(Index exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); }

Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix product(left.rows(), right.columns());
  for (Index j = 0; j < right.columns(); ++j) {
    for (Index k = 0; k < left.columns(); ++k) {
      for (Index i = 0; i < left.rows(); ++i) product(i, j) += left(i, k) * right(k, j);
    }
  }
  return product;
}

Matrix operator*(Matrix matrix, Value factor) {
  for (Value& value : matrix.values()) value *= factor;
  return matrix;
}

Matrix applied(Op op, const Matrix& matrix) {
  if (op == Op::none) return matrix;
  Matrix result(matrix.columns(), matrix.rows());
  for (Index j = 0; j < matrix.columns(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      result(j, i) = op == Op::adjoint ? std::conj(matrix(i, j)) : matrix(i, j);
    }
  }
  return result;
}

Matrix leading(const Matrix& matrix, Index rows, Index columns) {
  Matrix part(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) part(i, j) = matrix(i, j);
  }
  return part;
}

Matrix only(const Portion& part, Matrix matrix, Value fill) {
  for (Index j = 0; j < matrix.columns(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      if (!part.has(i, j)) matrix(i, j) = fill;
    }
  }
  return matrix;
}

Matrix with_diagonal(Matrix matrix, Value value) {
  for (Index i = 0; i < std::min(matrix.rows(), matrix.columns()); ++i) matrix(i, i) = value;
  return matrix;
}

bool same_outside(const Portion& part, const Matrix& left, const Matrix& right) {
  const Portion rest{.below = !part.below, .diagonal = !part.diagonal, .above = !part.above};
  return same_bits(only(rest, left), only(rest, right));
}

Matrix rounded(Type type, Matrix matrix) {
  const auto nearest = [single = is_single(type)](double part) -> double {
    if (!single) return part;
    // Without volatile, GCC 12's vectoriser drops the round trip of a pair through float.
    const volatile auto narrow = static_cast<float>(part);
    return narrow;
  };
  for (Value& value : matrix.values()) {
    value = {nearest(value.real()), generator::is_complex(type) ? nearest(value.imag()) : 0.0};
  }
  return matrix;
}

bool all_finite(const Matrix& matrix) {
  return std::ranges::all_of(matrix.values(), [](Value value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
  });
}

bool holds_nan(const Matrix& matrix) {
  return std::ranges::any_of(
      matrix.values(), [](Value value) { return std::isnan(value.real()) || std::isnan(value.imag()); });
}

bool all_nan(Type type, const Matrix& matrix) {
  return std::ranges::all_of(matrix.values(), [type](Value value) {
    return std::isnan(value.real()) && (std::isnan(value.imag()) || !generator::is_complex(type));
  });
}

bool all_zero(const Matrix& matrix) {
  return std::ranges::all_of(matrix.values(), [](Value value) { return value == 0.0; });
}

bool same_bits(const Matrix& left, const Matrix& right) {
  const auto same = [](double p, double q) {
    return std::bit_cast<std::uint64_t>(p) == std::bit_cast<std::uint64_t>(q) ||
           (std::isnan(p) && std::isnan(q));
  };
  return std::ranges::equal(left.values(), right.values(), [&](Value p, Value q) {
    return same(p.real(), q.real()) && same(p.imag(), q.imag());
  });
}

std::string to_text(Value value) {
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::max_digits10);
  text << value.real();
  if (value.imag() != 0) text << std::showpos << value.imag() << 'i';
  return text.str();
}

std::string to_text(const Matrix& matrix) {
  std::string text = "[";
  for (Index i = 0; i < matrix.rows(); ++i) {
    if (i > 0) text += "; ";
    for (Index j = 0; j < matrix.columns(); ++j) text += (j > 0 ? ", " : "") + to_text(matrix(i, j));
  }
  return text + "]";
}

}  // namespace shoal::reference
