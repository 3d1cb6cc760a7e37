// Backward errors in 1-norms and in units of round-off, as LAPACK's own tests measure them.
#pragma once

#include "matrix.hpp"

namespace shoal::test {

inline constexpr double ratio_limit = 30;

/// norm(P L U - A) / (n norm(A) eps). The pivots must lie in 1..n.
double factor_ratio(Type type, const Matrix& a, const Matrix& lu, const Pivots& pivots);

/// norm(b - A x) / (norm(A) norm(x) eps) of the worst column.
double solve_ratio(Type type, const Matrix& a, const Matrix& x, const Matrix& b);

}  // namespace shoal::test
