// Backward errors in 1-norms and in units of round-off, as LAPACK's own tests measure them.
//
// An exact ratio takes a pass over a matrix for each column, which at large orders is far longer than the
// solve. Given a limit on its steps, a ratio adds the columns up in a few groups and checks each group as
// one. Every entry still counts, and as rounding errors add in quadrature the ratio keeps its scale.
#pragma once

#include <complex>
#include <limits>
#include <vector>

#include "matrix.hpp"

namespace shoal::reference {

inline constexpr double ratio_limit = 30;
inline constexpr double infinite = std::numeric_limits<double>::infinity();
inline constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The extra range and digits keep a measure from overflowing, and from adding errors of its own.
using Real = long double;
using Wide = std::complex<Real>;
using Column = std::vector<Wide>;

/// NaN counts as infinite.
double worse(double left, double right);

Real modulus(Wide value);
Real norm(const Column& column);
Real column_norm(const Matrix& matrix, Index j);
Real norm(const Matrix& matrix);

double in_round_offs(Type type, Real error, Real scale);

/// Every `step`th column from `first` on.
struct ColumnGroup {
  Index first = 0;
  Index step = 1;

  [[nodiscard]] Column sum(const Matrix& matrix) const;
  /// The columns' norms, added in quadrature.
  [[nodiscard]] Real size(const Matrix& matrix) const;
  /// What the errors of one column grow by.
  [[nodiscard]] Real growth(Index columns) const;
};

/// As many as `steps` allow, if each costs a pass over `matrix`.
std::vector<ColumnGroup> groups_of(Index columns, const Matrix& matrix, Index steps);

/// column - matrix factors.
Column less_product(Column column, const Matrix& matrix, const Column& factors);

/// norm(whole - left right) / (scale eps).
double product_ratio(Type type, const Matrix& whole, const Matrix& left, const Matrix& right, Real scale,
                     Index steps = unlimited);

/// norm(b - A x) / (norm(A) norm(x) eps) of the worst column.
double solve_ratio(Type type, const Matrix& a, const Matrix& x, const Matrix& b, Index steps = unlimited);

}  // namespace shoal::reference
