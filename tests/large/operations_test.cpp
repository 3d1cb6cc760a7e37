// LAPACK's ratios for every operation.
#include <algorithm>
#include <cmath>

#include "depth.hpp"
#include "errors.hpp"
#include "rig.hpp"

namespace shoal::test::large_rig {
namespace {

using reference::norm;
using reference::Portion;
using reference::product_ratio;
using reference::solve_ratio;

/// LAPACK's 50 ulps, in units of eps.
constexpr double spectral_limit = 100;

/// left diag(values) right against `whole`.
double spectral_ratio(Type type, const Matrix& whole, Matrix left, const std::vector<double>& values,
                      const Matrix& right) {
  for (Index j = 0; j < left.columns(); ++j) left.scale_column(j, values.at(j));
  return product_ratio(type, whole, left, right, std::max(whole.rows(), whole.columns()) * norm(whole),
                       most_steps);
}

double distance_ratio(Type type, const std::vector<double>& values, const std::vector<double>& right) {
  if (values.size() != right.size()) return reference::infinite;
  double gap = 0;
  double largest = 0;
  for (std::size_t k = 0; k < right.size(); ++k) {
    gap = reference::worse(gap, std::abs(values[k] - right[k]));
    largest = std::max(largest, std::abs(right[k]));
  }
  return reference::in_round_offs(type, gap, reference::Real(largest) * right.size());
}

void check_svd(const Sample& sample, const Matrix& a) {
  const large::Svd svd = large::svd(sample(a));
  const Matrix u = collected(svd.u);
  const Matrix vh = collected(svd.vh);
  const std::vector<double> alone = large::singular_values(sample(a));
  REQUIRE(std::ssize(svd.values) == std::min(a.rows(), a.columns()));
  CHECK(std::is_sorted(svd.values.rbegin(), svd.values.rend()));
  CHECK(svd.values.back() >= 0);
  CHECK(distance_ratio(sample.type, alone, svd.values) < spectral_limit);
  check_ratio(
      "A = U S Vh", [&] { return spectral_ratio(sample.type, a, u, svd.values, vh); }, spectral_limit);
  check_ratio(
      "U", [&] { return orthogonality(sample.type, u); }, spectral_limit);
  check_ratio(
      "V", [&] { return orthogonality(sample.type, applied(Op::adjoint, vh)); }, spectral_limit);
}

void check_eigen(const Sample& sample, const Matrix& a) {
  const large::Eigen eigen = large::eigen(sample(lower_of(a)));
  const Matrix v = collected(eigen.vectors);
  const std::vector<double> alone = large::eigenvalues(sample(lower_of(a)));
  CHECK(std::is_sorted(eigen.values.begin(), eigen.values.end()));
  CHECK(distance_ratio(sample.type, alone, eigen.values) < spectral_limit);
  check_ratio(
      "A = V W V'", [&] { return spectral_ratio(sample.type, a, v, eigen.values, applied(Op::adjoint, v)); },
      spectral_limit);
  check_ratio(
      "V", [&] { return orthogonality(sample.type, v); }, spectral_limit);
}

void check_qr(const Sample& sample, const Matrix& a, bool full) {
  const large::Qr qr(sample(a));
  const Matrix q = collected(qr.q(full));
  const Matrix r = collected(qr.r(full));
  const std::vector<large::Value> tau = qr.tau();
  REQUIRE(q.columns() == (full ? a.rows() : std::min(a.rows(), a.columns())));
  CHECK(all_zero(only({.diagonal = false, .above = false}, r)));
  // Only the first reflector changes the first column of the identity.
  CHECK(std::abs(q(0, 0) - (1.0 - tau.at(0))) < 1e-5);
  check_ratio("A = Q R", [&] { return product_ratio(sample.type, a, q, r, a.rows() * norm(a), most_steps); });
  check_ratio("Q", [&] { return orthogonality(sample.type, q); });
}

void check_least_squares(const Sample& sample, const Matrix& a, const Matrix& b) {
  const Matrix x = collected(large::least_squares(sample(a), sample(b)));
  REQUIRE(x.rows() == a.columns());
  check_ratio("A' (b - A x) = 0", [&] {
    const Matrix turned = applied(Op::adjoint, a);
    double worst = 0;
    for (Index j = 0; j < b.columns(); ++j) {
      const reference::ColumnGroup column{j, b.columns()};
      const reference::Column residual = less_product(column.sum(b), a, column.sum(x));
      const reference::Real size = norm(a) * (column_norm(b, j) + norm(a) * column_norm(x, j) / a.rows());
      const reference::Real error = norm(less_product(reference::Column(a.columns()), turned, residual));
      worst = reference::worse(worst, reference::in_round_offs(sample.type, error, a.rows() * size));
    }
    return worst;
  });
}

TEST_CASE("lu: the factors multiply to A, and are kept for several solves") {
  for_each_sample([](const Sample& sample) {
    const Matrix a = sample.drawn(sample.n, sample.n);
    const large::Lu lu(sample(a));
    const bool plain_only = sample.grid.library() == large::Library::cusolver_mp;
    for (const auto& [op, nrhs] :
         {std::pair(Op::none, 1), {Op::none, 11}, {Op::transpose, 2}, {Op::adjoint, 2}}) {
      const Matrix b = sample.drawn(sample.n, nrhs);
      const Op chosen = op;
      if (plain_only && op != Op::none) {
        check_refused({"adjoint"}, [&] { return lu.solve(sample(b), chosen); });
        continue;
      }
      const Matrix x = collected(lu.solve(sample(b), op));
      check_ratio("op(A) x = b",
                  [&] { return solve_ratio(sample.type, applied(chosen, a), x, b, most_steps); });
    }
    if (plain_only && world()->size() > 1) return;

    const Matrix factors = collected(lu.factors());
    const std::vector<Index> pivots = lu.pivots();
    check_ratio("P A = L U", [&] {
      Matrix swapped = a;
      for (Index k = 0; k < sample.n; ++k) swapped.swap_rows(k, pivots.at(k) - 1);
      return product_ratio(sample.type, swapped,
                           with_diagonal(only(Portion::of(Triangle::lower), factors), 1.0),
                           only(Portion::of(Triangle::upper), factors), sample.n * norm(a), most_steps);
    });
    const Matrix b = sample.drawn(sample.n, 1);
    const Matrix again = collected(large::Lu(lu.factors(), pivots).solve(sample(b)));
    check_ratio("from stored factors", [&] { return solve_ratio(sample.type, a, again, b); });
  });
}

TEST_CASE("inverse: the left residual is small") {
  for_each_sample([](const Sample& sample) {
    const Matrix a = sample.drawn(sample.n, sample.n);
    const Matrix x = collected(large::inverse(sample(a)));
    check_ratio("X A = I", [&] {
      return product_ratio(sample.type, Matrix::diagonal(sample.n, 1.0), x, a, sample.n * norm(a) * norm(x),
                           most_steps);
    });
  });
}

TEST_CASE("cholesky: it factors and solves from the lower triangle alone") {
  for_each_sample([](const Sample& sample) {
    const Matrix a =
        with_diagonal(hermitian(sample.drawn(sample.n, sample.n)), 2 * std::ceil(std::sqrt(sample.n)) + 2);
    const Matrix b = sample.drawn(sample.n, 10);
    const large::Cholesky cholesky(sample(lower_of(a)));
    const Matrix l = collected(cholesky.factor());
    const Matrix x = collected(cholesky.solve(sample(b)));
    check_ratio("A = L L'", [&] {
      return product_ratio(sample.type, a, l, applied(Op::adjoint, l), sample.n * norm(a), most_steps);
    });
    check_ratio("A x = b", [&] { return solve_ratio(sample.type, a, x, b, most_steps); });
  });
}

TEST_CASE("qr: Q is orthonormal and Q R is A, whether tall or wide") {
  for_each_sample([](const Sample& sample) {
    const bool full = sample.random.coin();
    check_qr(sample, sample.drawn(sample.m, sample.n), full);
    if (sample.n < 2000) check_qr(sample, sample.drawn(sample.n, sample.m), !full);
  });
}

TEST_CASE("least squares: the residual is orthogonal to the columns") {
  for_each_sample([](const Sample& sample) {
    const Matrix a = sample.drawn(sample.m, sample.n);
    check_least_squares(sample, a, sample.drawn(sample.m, 3));
  });
}

TEST_CASE("eigen: the vectors are orthonormal, and with the values give A") {
  for_each_sample(
      [](const Sample& sample) { check_eigen(sample, hermitian(sample.drawn(sample.n, sample.n))); });
}

TEST_CASE("svd: the vectors are orthonormal, and with the values give A, whether tall or wide") {
  for_each_sample([](const Sample& sample) {
    const bool wide = sample.type == Type::c64 || sample.n == block + 2;
    check_svd(sample, wide ? sample.drawn(sample.n, sample.m) : sample.drawn(sample.m, sample.n));
  });
}

TEST_CASE("hard cases: ties, a low rank and both ends of the range") {
  const Grid grid = make_grid();
  reference::Random random("hard");
  const Index n = on_gpu() || slow() ? 150 : block + 3;
  for (const Type type : {Type::f32, Type::c128}) {
    const Sample sample{grid, type, n + 2, n, random};
    const double scale = reference::power_of_two(reference::precision(type).safe_exponent);
    const Matrix general = sample.drawn(n + 2, n);
    const Matrix low_rank = sample.random.integers(type, n + 2, 2) * sample.random.integers(type, 2, n);
    int kind = 0;
    for (const Matrix& a :
         {Matrix(n + 2, n), Matrix(n + 2, n, 1.0), leading(Matrix::diagonal(n + 2, 3.0), n + 2, n), low_rank,
          general * scale, general * (1 / scale)}) {
      INFO("kind ", kind, " of type ", static_cast<int>(type));
      CHECK_NOTHROW(check_svd(sample, a));
      CHECK_NOTHROW(check_eigen(sample, hermitian(leading(a, n, n))));
      CHECK_NOTHROW(check_qr(sample, a, false));
      if (kind++ >= 4) check_least_squares(sample, a, sample.drawn(n + 2, 1));
    }
  }
}

TEST_CASE("empty: every operation takes a size of 0") {
  const Grid grid = make_grid();
  const large::Matrix none(grid, Type::f64, 0, 0);
  const large::Matrix no_columns(grid, Type::f64, 3, 0);
  CHECK(large::solve(none, large::Matrix(grid, Type::f64, 0, 2)).columns() == 2);
  CHECK(large::solve(spread(grid, Type::f64, Matrix::diagonal(3, 1.0)), no_columns).rows() == 3);
  CHECK(large::inverse(none).rows() == 0);
  CHECK(large::Cholesky(none).factor().rows() == 0);
  CHECK(collected(large::Qr(no_columns).q(true)) == Matrix::diagonal(3, 1.0));
  CHECK(large::least_squares(no_columns, large::Matrix(grid, Type::f64, 3, 2)).columns() == 2);
  CHECK(large::eigen(none).values.empty());
  CHECK(large::svd(adjoint(no_columns)).vh.columns() == 3);
  CHECK(no_columns.gather<double>().empty());
}

}  // namespace
}  // namespace shoal::test::large_rig
