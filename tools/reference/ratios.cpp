#include "ratios.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::reference {

static_assert(std::numeric_limits<Real>::max_exponent > 4 * std::numeric_limits<double>::max_exponent);

double worse(double left, double right) { return std::isnan(right) ? infinite : std::max(left, right); }

Real modulus(Wide value) { return std::sqrt(value.real() * value.real() + value.imag() * value.imag()); }

Real norm(const Column& column) {
  Real sum = 0;
  for (const Wide& value : column) sum += modulus(value);
  return sum;
}

Real column_norm(const Matrix& matrix, Index j) {
  Real sum = 0;
  for (Index i = 0; i < matrix.rows(); ++i) sum += modulus(matrix(i, j));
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

Column ColumnGroup::sum(const Matrix& matrix) const {
  Column total(matrix.rows());
  for (Index j = first; j < matrix.columns(); j += step) {
    for (Index i = 0; i < matrix.rows(); ++i) total[i] += matrix(i, j);
  }
  return total;
}

Real ColumnGroup::size(const Matrix& matrix) const {
  Real squares = 0;
  for (Index j = first; j < matrix.columns(); j += step) {
    const Real one = column_norm(matrix, j);
    squares += one * one;
  }
  return std::sqrt(squares);
}

Real ColumnGroup::growth(Index columns) const {
  const Index members = (columns - first + step - 1) / step;
  return std::sqrt(static_cast<Real>(members));
}

std::vector<ColumnGroup> groups_of(Index columns, const Matrix& matrix, Index steps) {
  const Index count = std::min(columns, std::max<Index>(1, steps / (std::ssize(matrix.values()) + 1)));
  std::vector<ColumnGroup> groups(count);
  for (Index first = 0; first < count; ++first) groups[first] = {first, count};
  return groups;
}

Column less_product(Column column, const Matrix& matrix, const Column& factors) {
  for (Index k = 0; k < matrix.columns(); ++k) {
    const Wide factor = factors[k];
    if (factor == Wide(0)) continue;
    for (Index i = 0; i < matrix.rows(); ++i) column[i] -= Wide(matrix(i, k)) * factor;
  }
  return column;
}

double product_ratio(Type type, const Matrix& whole, const Matrix& left, const Matrix& right, Real scale,
                     Index steps) {
  if (!all_finite(left) || !all_finite(right)) return infinite;
  double worst = 0;
  for (const ColumnGroup& group : groups_of(whole.columns(), left, steps)) {
    const Real error = norm(less_product(group.sum(whole), left, group.sum(right)));
    worst = worse(worst, in_round_offs(type, error, scale * group.growth(whole.columns())));
  }
  return worst;
}

double solve_ratio(Type type, const Matrix& a, const Matrix& x, const Matrix& b, Index steps) {
  if (!all_finite(x)) return infinite;
  const Real norm_a = norm(a);
  double worst = 0;
  for (const ColumnGroup& group : groups_of(x.columns(), a, steps)) {
    const Real error = norm(less_product(group.sum(b), a, group.sum(x)));
    worst = worse(worst, in_round_offs(type, error, norm_a * group.size(x)));
  }
  return worst;
}

}  // namespace shoal::reference
