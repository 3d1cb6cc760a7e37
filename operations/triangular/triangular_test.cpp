#include <cblas.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "catalogue.hpp"
#include "header_call.hpp"
#include "lapack.hpp"
#include "problem/text.hpp"
#include "scalars.hpp"
#include "triangular/triangular.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

namespace own = generator::triangular;

// One for each team.
Recipes teams() { return recipes_of(reference_of(family()).samples().corners); }

Matrix blas_solution(const Problem& problem, const System& system) {
  Matrix x = system.b;
  const Value alpha = system.alpha.value_or(1);
  const auto rows = static_cast<int>(x.rows());
  cblas_ztrsm(CblasColMajor, problem[own::side] == Side::left ? CblasLeft : CblasRight,
              problem[field::triangle] == Triangle::lower ? CblasLower : CblasUpper,
              std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[static_cast<int>(problem[field::op])],
              problem[own::diagonal] == Diagonal::unit ? CblasUnit : CblasNonUnit, rows,
              static_cast<int>(x.columns()), &alpha, system.a.values().data(), static_cast<int>(problem.n()),
              x.values().data(), rows);
  return x;
}

double largest_of(const Matrix& matrix) {
  double largest = 0;
  for (const Value entry : matrix.values()) largest = std::max(largest, std::abs(entry));
  return largest;
}

// The limit of 16 round-offs is that of BLAS's own tests.
void verify_with_blas(const Kernel& kernel, Random& random) {
  const Problem& problem = kernel.problem;
  const Batch pair = with_shared_operands(problem, {dense(problem, random), dense(problem, random)});
  const Batch batch = with_any_scalars(problem, pair, random);
  const Matrix found = verify(kernel, batch, random).back()["x"];
  const Matrix right = blas_solution(problem, batch.back());
  const double allowed =
      16 * precision(problem.type()).eps() * largest_of(right) * std::max(1.0, std::sqrt(problem.n()) / 4);
  for (std::size_t e = 0; e < right.values().size(); ++e) {
    if (std::abs(found.values()[e] - right.values()[e]) > allowed)
      fail("x has " + to_text(found.values()[e]) + ", and BLAS's has " + to_text(right.values()[e]));
  }
}

TEST_CASE("any triangular solve is BLAS's, whatever the other triangle and a unit diagonal hold") {
  for_each_kernel(kernels(), verify_with_blas);
}

TEST_CASE("solves of the largest orders are BLAS's" * doctest::test_suite("large")) {
  for_each_kernel(large_kernels(), verify_with_blas);
}

TEST_CASE(
    "triangular solves are backward stable where they are ill-conditioned or near the ends of the range") {
  for_each_kernel(teams(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const bool lower = problem[field::triangle] == Triangle::lower;
    const Precision format = precision(problem.type());
    const Batch batch = batch_of(3, [&](Index k) {
      const lapack::Shape shape{
          .lower = lower, .upper = !lower, .condition = k == 1 ? 0.05 / format.eps() : 2};
      const Matrix a = lapack::latms(problem.type(), problem.n(), shape, random);
      return system_of(problem, "extreme", a * power_of_two((k - 1) * format.safe_exponent), random);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("with alpha = 0 the solution is zero, though A and B hold NaN") {
  for_each_kernel(teams(), [](const Kernel& kernel, Random&) {
    const Index n = kernel.problem.n();
    const System system{
        .kind = "NaN", .a = of_nan({n, n}), .b = of_nan({n, 1}), .exact = {{"x", Matrix(n, 1)}}, .alpha = 0};
    verify(kernel, {system}, Placement{});
  });
}

TEST_CASE("a header's triangular solve takes alpha") {
  for_each_kernel({calling_header(generator::parse_problem("trsm f64 n=2"))},
                  [](const Kernel& kernel, Random&) {
                    const System system{.kind = "worked",
                                        .a = Matrix::by_rows({{2, 0}, {1, 4}}),
                                        .b = Matrix::column({2, 9}),
                                        .exact = {{"x", Matrix::column({3, 6})}},
                                        .alpha = 3};
                    verify(kernel, {system}, Placement{.in_place = true});
                  });
}

}  // namespace
}  // namespace shoal::test
