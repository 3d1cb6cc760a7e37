#include <doctest/doctest.h>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

TEST_CASE("factors and solutions are backward stable on LAPACK's kinds of matrix") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index k) {
      return with_lapack_factors(kernel.problem, lapack_kind(kernel.problem, k % lapack_kinds, random));
    };
    verify(kernel, over_a_block(kernel, lapack_kinds, system), random);
  });
}

TEST_CASE("twice the exchange matrix is solved exactly at every order") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random&) {
    const Index n = kernel.problem.n();
    const auto system = [&](Index k) {
      Matrix a(n, n);
      Matrix x(n, kernel.problem[field::nrhs]);
      for (Index i = 0; i < n; ++i) {
        a(i, n - 1 - i) = 2;
        for (Index j = 0; j < x.columns(); ++j) x(i, j) = static_cast<double>((n - i) * (k + j + 1));
      }
      return with_lapack_answer(kernel.problem, exact_system("exchange", a, x));
    };
    verify(kernel, batch_of(2, system), Placement{});
  });
}

TEST_CASE("T gives its known pivots, factors and solution") {
  for_each_kernel(plain_of_order(3), [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index k) {
      System t = system_t(kernel.problem[field::nrhs], k + 1);
      t.exact["a"] = Matrix::by_rows({{4, 0, 2}, {0, 2, 1}, {0.25, 0.5, -1}});
      return t;
    };
    verify(kernel, over_a_block(kernel, 1, system), random);
  });
}

TEST_CASE("a zero in the corner is pivoted away") {
  for_each_kernel(plain_of_order(2), [](const Kernel& kernel, Random& random) {
    const Index nrhs = kernel.problem[field::nrhs];
    const auto system = [&](Index k) {
      Matrix scales(1, nrhs);
      for (Index j = 0; j < nrhs; ++j) scales(0, j) = static_cast<double>(k * nrhs + j + 1);
      return System{.kind = "needs pivoting",
                    .a = Matrix::by_rows({{0, 2}, {-3, 0}}),
                    .b = Matrix::by_rows({{1}, {-4}}) * scales,
                    .exact = {{"pivots", Matrix(2, 1, 2)}},
                    .x = Matrix::by_rows({{4.0 / 3}, {0.5}}) * scales};
    };
    verify(kernel, batch_of(3, system), random);
  });
}

}  // namespace
}  // namespace shoal::test
