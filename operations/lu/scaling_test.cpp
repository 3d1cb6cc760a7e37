#include <doctest/doctest.h>

#include <array>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

// The unknown of the subnormal column grows as the column shrinks, and must stay finite.
System with_subnormal_column(const Problem& problem, Random& random) {
  const Precision format = precision(problem.type());
  const Index exponent = random.between(format.subnormal_exponent + 2, format.normal_exponent - 3);
  const Index column = random.below(problem.n());
  Matrix a = tied_matrix(problem, 0, random);
  Matrix x = random.integers(problem.type(), problem.n(), problem[field::nrhs]) * power_of_two(exponent / 2);
  a.scale_column(column, power_of_two(exponent));
  x.scale_row(column, power_of_two(-(exponent / 2)));
  x.scale_row(column, power_of_two(exponent / 2 - exponent));
  return with_lapack_answer(problem, exact_system("subnormal column", a, x));
}

TEST_CASE("subnormal pivots are divided by, as their reciprocals overflow") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random& random) {
    verify(kernel, batch_of(3, [&](Index) { return subnormal(kernel.problem, random); }), random);
  });
}

TEST_CASE("one subnormal column among normal ones is eliminated exactly") {
  // A transposed solve would meet the column as a row, whose multipliers underflow in LAPACK too.
  const auto untransposed = [](const Problem& problem) { return problem[field::op] == Op::none; };
  for_each_kernel(plain_kernels(untransposed), [](const Kernel& kernel, Random& random) {
    verify(kernel, batch_of(3, [&](Index) { return with_subnormal_column(kernel.problem, random); }), random);
  });
}

TEST_CASE("scaling T and b until the determinant is out of range leaves the solution") {
  for_each_kernel(plain_of_order(3), [](const Kernel& kernel, Random& random) {
    const auto exponents = is_single(kernel.problem.type()) ? std::array{42, -60} : std::array{400, -400};
    const auto system = [&](Index k) {
      System t = system_t(kernel.problem[field::nrhs], k / 2 + 1);
      t.a = t.a * power_of_two(exponents.at(k % 2));
      t.b = t.b * power_of_two(exponents.at(k % 2));
      return t;
    };
    verify(kernel, batch_of(6, system), random);
  });
}

TEST_CASE("complex division does not square magnitudes") {
  const auto complex = [](const Problem& problem) { return generator::is_complex(problem.type()); };
  for_each_kernel(plain_kernels(complex), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto scales =
        is_single(problem.type()) ? std::array<double, 2>{1e20F, 1e-25F} : std::array{1e300, 1e-300};
    const auto system = [&](Index k) {
      const double s = scales.at(k);
      return exact_system("s (1 + i) I", Matrix::diagonal(problem.n(), {s, s}),
                          Matrix(problem.n(), problem[field::nrhs], {1, -1}));
    };
    verify(kernel, batch_of(2, system), random);
  });
}

}  // namespace
}  // namespace shoal::test
