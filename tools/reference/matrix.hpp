// Matrices of any Type, held as complex doubles so that nothing above this file needs a template.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include <shoal/types.hpp>

namespace shoal::reference {

using Index = std::int64_t;
using Value = std::complex<double>;

/// The format of a type's real part. Exponents are of two.
struct Precision {
  int digits;
  int subnormal_exponent;  // of the smallest positive number
  int normal_exponent;     // of the smallest normal number
  int safe_exponent;       // of the largest and, negated, the smallest norm that the ratios are promised for

  /// The unit round-off, which is half of numeric_limits::epsilon.
  [[nodiscard]] double eps() const;
  /// Half of the threshold of overflow.
  [[nodiscard]] double huge() const;
};

Precision precision(Type type);
bool is_single(Type type);

/// Packed and column-major.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns, Value fill = 0.0)
      : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows * columns), fill) {}

  static Matrix by_rows(std::initializer_list<std::initializer_list<double>> rows);
  static Matrix column(const std::vector<std::int32_t>& integers);
  static Matrix diagonal(Index n, Value value);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  Value& operator()(Index i, Index j) { return values_[place(i, j)]; }
  Value operator()(Index i, Index j) const { return values_[place(i, j)]; }
  std::vector<Value>& values() { return values_; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

  void scale_row(Index i, Value factor);
  void scale_column(Index j, Value factor);
  void swap_rows(Index first, Index second);

  friend bool operator==(const Matrix&, const Matrix&) = default;

 private:
  [[nodiscard]] std::size_t place(Index i, Index j) const { return static_cast<std::size_t>(j * rows_ + i); }

  Index rows_ = 0;
  Index columns_ = 0;
  std::vector<Value> values_;
};

double power_of_two(Index exponent);

Matrix operator*(const Matrix& left, const Matrix& right);
Matrix operator*(Matrix matrix, Value factor);
Matrix applied(Op op, const Matrix& matrix);

/// The first rows of the first columns.
Matrix leading(const Matrix& matrix, Index rows, Index columns);

/// Some of a matrix's entries.
struct Portion {
  bool below = true;
  bool diagonal = true;
  bool above = true;
  bool hermitian = false;  // they stand for such a matrix, so the diagonal's imaginary parts do not count

  static Portion of(Triangle triangle) {
    return {.below = triangle == Triangle::lower, .above = triangle == Triangle::upper};
  }
  [[nodiscard]] bool has(Index i, Index j) const { return i > j ? below : i < j ? above : diagonal; }
};

/// With `fill` outside the part.
Matrix only(const Portion& part, Matrix matrix, Value fill = 0.0);
Matrix with_diagonal(Matrix matrix, Value value);

/// Whether the two have the same bits outside the part.
bool same_outside(const Portion& part, const Matrix& left, const Matrix& right);

/// The nearest matrix that the type can hold. A real type drops the imaginary parts.
Matrix rounded(Type type, Matrix matrix);

bool all_finite(const Matrix& matrix);
bool holds_nan(const Matrix& matrix);
/// In every part that the type has.
bool all_nan(Type type, const Matrix& matrix);
bool all_zero(const Matrix& matrix);

/// Tells zeros of different sign apart, but not one NaN from another.
bool same_bits(const Matrix& left, const Matrix& right);

/// With enough digits to type a failing case back in.
std::string to_text(Value value);
std::string to_text(const Matrix& matrix);

}  // namespace shoal::reference
