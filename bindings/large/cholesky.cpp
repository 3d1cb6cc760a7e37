#include <fmt/format.h>

#include "checks.hpp"
#include "routines.hpp"
#include "transfer.hpp"

namespace shoal::large {

Cholesky::Cholesky(Matrix a) : factor_(std::move(a)) {
  const Part& l = Part::of(factor_);
  check_square("Cholesky", l);
  if (l.empty()) return;
  const std::vector<Value> diagonal = make_diagonal_real(l);
  if (const Index info = indefinite_column(l, diagonal, l.site().routines().potrf(l)); info > 0) {
    throw Failure(fmt::format("the matrix is not positive definite: its leading minor of order {} is not "
                              "positive to working precision",
                              info),
                  info);
  }
}

Matrix Cholesky::solve(Matrix b) const {
  const Part& l = Part::of(factor_);
  const Part& x = Part::of(b);
  check_sides(l, x);
  if (!x.empty()) l.site().routines().potrs(l, x);
  return b;
}

Matrix Cholesky::factor() const {
  Matrix l = factor_;
  keep_triangle(Part::of(l), Triangle::lower);
  return l;
}

}  // namespace shoal::large
