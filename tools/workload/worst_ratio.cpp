// An exact ratio takes n^2 steps a column, which at large orders is far longer than the solve. Columns are
// then added up in a few groups, each checked as one: every entry still counts, and as rounding errors add in
// quadrature the ratio keeps its scale. Sums are in long double, so that they add no error of their own.
#include "worst_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "backend.hpp"

namespace shoal::bench {
namespace {

using Value = std::complex<double>;
using Matrix = std::vector<Value>;
using Sum = std::complex<long double>;
using Column = std::vector<Sum>;

constexpr std::int64_t steps_a_system = 1 << 17;
constexpr std::int64_t steps_a_batch = 1 << 19;
constexpr double infinity = std::numeric_limits<double>::infinity();

double worse(double a, double b) { return std::isnan(b) ? infinity : std::max(a, b); }

// Several times quicker than std::abs, whose care for overflow these numbers do not need.
template <class Values>
double norm(const Values& column) {
  double sum = 0;
  for (const auto& entry : column) {
    const Value value(entry);
    sum += std::sqrt(value.real() * value.real() + value.imag() * value.imag());
  }
  return sum;
}

std::span<const Value> column_of(const Matrix& matrix, std::int64_t n, std::int64_t j) {
  return std::span(matrix).subspan(j * n, n);
}

double matrix_norm(const Matrix& matrix, std::int64_t n) {
  double largest = 0;
  for (std::int64_t j = 0; j < std::ssize(matrix) / n; ++j)
    largest = worse(largest, norm(column_of(matrix, n, j)));
  return largest;
}

void add(Column& sum, std::span<const Value> values) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += values[i];
}

void subtract(std::span<Sum> sum, std::span<const Value> values, Sum factor) {
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] -= Sum(values[i]) * factor;
}

std::int64_t groups_of(std::int64_t entries, std::int64_t columns) {
  return std::clamp<std::int64_t>(steps_a_system / entries, 1, columns);
}

double factor_error(const Batch& batch, std::int64_t k, const Matrix& a) {
  const std::int64_t n = batch.problem.n;
  const Matrix lu = batch.a.read(k);
  std::vector<std::int32_t> pivots(n);
  batch.a.backend->download(pivots.data(), batch.pivots + k * n, n * sizeof(std::int32_t), {});
  if (std::ranges::any_of(pivots, [n](std::int32_t row) { return row < 1 || row > n; })) return infinity;

  const std::int64_t groups = groups_of(n * n, n);
  double worst = 0;
  for (std::int64_t group = 0; group < groups; ++group) {
    Column r(n);
    Column u(n);
    double members = 0;
    for (std::int64_t j = group; j < n; j += groups, ++members) {
      add(r, column_of(a, n, j));
      add(u, column_of(lu, n, j).first(j + 1));
    }
    for (std::int64_t i = 0; i < n; ++i) std::swap(r[i], r[pivots[i] - 1]);
    for (std::int64_t p = 0; p < n; ++p) {
      r[p] -= u[p];
      subtract(std::span(r).subspan(p + 1), column_of(lu, n, p).subspan(p + 1), u[p]);
    }
    worst = worse(worst, norm(r) / std::sqrt(members));
  }
  return worst / (static_cast<double>(n) * matrix_norm(a, n));
}

// op(A), for an A of `rows` rows.
Matrix applied(Op op, const Matrix& a, std::int64_t rows) {
  if (op == Op::none) return a;
  const std::int64_t columns = std::ssize(a) / rows;
  Matrix result(a.size());
  for (std::int64_t j = 0; j < columns; ++j) {
    for (std::int64_t i = 0; i < rows; ++i)
      result[i * columns + j] = op == Op::adjoint ? std::conj(a[j * rows + i]) : a[j * rows + i];
  }
  return result;
}

Matrix triangle_of(Matrix a, const generator::Problem& problem) {
  for (std::int64_t j = 0; j < problem.n; ++j) {
    for (std::int64_t i = 0; i < problem.n; ++i) {
      if (i != j && (i > j) != (problem.triangle == Triangle::lower)) a[j * problem.n + i] = 0;
    }
    if (problem.diagonal == Diagonal::unit) a[j * problem.n + j] = 1;
  }
  return a;
}

// norm(B - A X) / (norm(A) norm(X)), where A and B have `rows` rows. It judges a solution X or a product B.
double residual_error(const Matrix& a, const Matrix& x, const Matrix& b, std::int64_t rows) {
  const std::int64_t terms = std::ssize(a) / rows;
  const std::int64_t columns = std::ssize(b) / rows;
  const std::int64_t groups = groups_of(std::ssize(a), columns);
  double worst = 0;
  for (std::int64_t group = 0; group < groups; ++group) {
    Column r(rows);
    Column factors(terms);
    double size = 0;
    for (std::int64_t j = group; j < columns; j += groups) {
      add(r, column_of(b, rows, j));
      add(factors, column_of(x, terms, j));
      size = std::hypot(size, norm(column_of(x, terms, j)));
    }
    for (std::int64_t p = 0; p < terms; ++p) subtract(r, column_of(a, rows, p), factors[p]);
    worst = worse(worst, norm(r) / size);
  }
  return worst / matrix_norm(a, rows);
}

double product_error(const Batch& batch, std::int64_t k) {
  return residual_error(applied(batch.problem.op, batch.a.read(k), batch.a.rows),
                        applied(batch.problem.op_b, batch.b.read(k), batch.b.rows), batch.x.read(k),
                        batch.x.rows);
}

double solve_error(const Batch& batch, std::int64_t k, const Matrix& stored) {
  const std::int64_t n = batch.problem.n;
  const Op side = batch.problem.side == Side::right ? Op::transpose : Op::none;
  return residual_error(applied(side, applied(batch.problem.op, stored, n), n),
                        applied(side, batch.x.read(k), batch.x.rows),
                        applied(side, batch.b.read(k), batch.b.rows), n);
}

}  // namespace

double worst_ratio(const Batch& batch) {
  const generator::Problem& problem = batch.problem;
  const std::int64_t n = problem.n;
  const std::int64_t entries = batch.a.rows * batch.a.columns;
  const std::int64_t columns =
      problem.multiplies() ? batch.x.columns : std::max(problem.writes_factors() ? n : 1, problem.nrhs);
  const std::int64_t steps = entries * groups_of(entries, columns) + batch.x.rows * batch.x.columns;
  const std::int64_t samples = std::clamp<std::int64_t>(steps_a_batch / steps, 2, 32);
  double worst = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t k = (batch.count - 1) * sample / (samples - 1);
    if (problem.multiplies()) {
      worst = worse(worst, product_error(batch, k));
      continue;
    }
    const Matrix a = problem.has_alpha() ? triangle_of(batch.a.read(k), problem) : batch.original.read(k);
    if (problem.writes_factors()) worst = worse(worst, factor_error(batch, k, a));
    if (problem.solves()) worst = worse(worst, solve_error(batch, k, a));
  }
  return worst / (generator::real_bytes(problem.type) == sizeof(float) ? 0x1p-24 : 0x1p-53);
}

}  // namespace shoal::bench
