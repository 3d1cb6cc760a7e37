#include <doctest/doctest.h>

#include <cstdint>
#include <limits>

#include "cases.hpp"
#include "kernels.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

Recipes by_cholesky() {
  return family_kernels(
      [](const Problem& problem) { return problem.family() == generator::Family::cholesky; });
}

Matrix times_adjoint(const Matrix& l) { return l * applied(Op::adjoint, l); }

TEST_CASE("Cholesky meets its ratios on LAPACK's kinds of matrix, from one triangle alone") {
  for_each_kernel(by_cholesky(), verify_lapack_kinds);
}

TEST_CASE(
    "info names the first leading minor that is zero or negative, and the block before it is factored") {
  const auto wanted = [](const Problem& problem) {
    return problem.family() == generator::Family::cholesky && problem.factors();
  };
  for_each_kernel(family_kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index last = problem.n - 1;
    Batch batch;
    for (const Index j : {Index{0}, random.between(0, last), random.between(0, last), last}) {
      // Every pivot is exactly 1 until the diagonal is lowered.
      Matrix a = times_adjoint(shallow_triangle(problem, 2, random));
      a(j, j) -= random.pick({1.0, 1.5, 9.0});
      if (j < last && random.coin()) a(last, last) = -1;
      batch.push_back(system_of(problem, "not positive definite", a, random));
      batch.back().info = static_cast<std::int32_t>(j + 1);
    }
    batch.insert(batch.begin() + 2, dense(problem, random));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("an infinite pivot gives its unknown zero, as in LAPACK") {
  Recipes recipes =
      family_kernels([](const Problem& problem) { return problem.operation == Operation::posv; });
  recipes.push_back({.problem = generator::parse_problem("posv c64 n=9 algorithm=block")});
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    System system = system_of(problem, "infinite pivot", Matrix::diagonal(problem.n, 1.0), random);
    const Index last = problem.n - 1;
    system.a(last, last) = std::numeric_limits<double>::infinity();
    const Answer answer = launch(kernel, {system}, {}).front();
    require(answer.info == 0 && answer.x(last, 0) == 0.0, "its unknown is " + to_text(answer.x(last, 0)));
  });
}

// The reciprocal of such a pivot overflows, though that of its root does not.
TEST_CASE("Cholesky solves a system whose entries are subnormal") {
  for_each_kernel(by_cholesky(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type);
    const Batch batch = batch_of(2, [&](Index k) {
      const Index exponent = k == 0 ? format.subnormal_exponent / 2 : format.normal_exponent / 2 - 2;
      const Matrix a = times_adjoint(shallow_triangle(problem, 1, random) * power_of_two(exponent));
      return rounded_system(problem, "subnormal", a, random.integers(problem.type, problem.n, problem.nrhs));
    });
    verify_each(kernel, batch, random);
  });
}

}  // namespace
}  // namespace shoal::test
