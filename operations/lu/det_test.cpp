#include <doctest/doctest.h>

#include <cmath>

#include "lapack.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

Recipes determinants(Index least_order = 1) {
  return kernels(
      [=](const Problem& problem) { return &problem.operation() == &lu::det && problem.n() >= least_order; });
}

// Its determinant is near 1 at any order.
Matrix nearly_unitary(const Problem& problem, Random& random) {
  return lapack::latms(problem.type(), problem.n(), {.condition = 1.1}, random);
}

TEST_CASE("a determinant is right on LAPACK's kinds of matrix, in range or not, and 0 with getrf's info") {
  for_each_kernel(determinants(), verify_lapack_kinds);
}

TEST_CASE("the determinant of T is exactly -8") {
  for_each_kernel(determinants(3), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const System system = system_of(problem, "T", embedded(matrix_t(), problem.n(), random), random);
    const Answer answer = verify_each(kernel, {system}, random).front();
    const Value found = answer[problem[lu::logarithm] ? "sign" : "det"](0, 0);
    require(found == (problem[lu::logarithm] ? -1.0 : -8.0), "it gives " + to_text(found));
  });
}

TEST_CASE("the sign counts every exchange of rows, and tied or subnormal pivots do it no harm") {
  for_each_kernel(determinants(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(8, [&](Index k) {
      if (k >= 6) return subnormal(problem, random);
      const Matrix a =
          k < 3 ? tied_matrix(problem, k, random) : random.shuffled_rows(Matrix::diagonal(problem.n(), 1.0));
      return with_lapack_answer(problem, system_of(problem, "ties or a permutation", a, random));
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a product of pivots that leaves the range part way still ends right") {
  for_each_kernel(determinants(3), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index exponent = precision(problem.type()).safe_exponent * 3 / 4;
    const Batch batch = batch_of(4, [&](Index k) {
      Matrix a = nearly_unitary(problem, random);
      // By halves, which defeats a product in order, or in turn, which defeats one that skips along.
      for (Index j = 0; j < problem.n(); ++j) {
        const bool first = k < 2 ? 2 * j < problem.n() : j % 2 == 0;
        a.scale_column(j, power_of_two(first == (k % 2 == 0) ? exponent : -exponent));
      }
      return system_of(problem, "columns of opposite scales", a, random);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a determinant near either end of the range is right, and past it infinite or 0 with info 0") {
  for_each_kernel(determinants(2), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    Batch batch;
    for (const int exponent : {-format.normal_exponent, 40 - format.normal_exponent,
                               format.normal_exponent - 9, format.subnormal_exponent - 9}) {
      Matrix a = nearly_unitary(problem, random);
      a.scale_column(0, power_of_two(exponent / 2));
      a.scale_column(problem.n() - 1, power_of_two(exponent - exponent / 2));
      batch.push_back(system_of(problem, "at an end of the range", a, random));
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a determinant is NaN where a zero pivot meets NaN") {
  for_each_kernel(determinants(2), [](const Kernel& kernel, Random& random) {
    Matrix a = Matrix::diagonal(kernel.problem.n(), 1.0);
    a(0, 0) = 0;
    a(0, random.between(1, kernel.problem.n() - 1)) = std::nan("");
    verify_each(kernel, {system_of(kernel.problem, "zero and NaN", a, random).with_info(1)}, random);
  });
}

}  // namespace
}  // namespace shoal::test
