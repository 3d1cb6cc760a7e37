#include <doctest/doctest.h>

#include <cmath>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

Recipes with_rcond(Index least_order = 1) {
  return kernels([=](const Problem& problem) {
    return problem[lu::rcond] && !problem[lu::equilibrate] && problem.n() >= least_order;
  });
}

double rcond_of(const Kernel& kernel, const System& system, Random& random) {
  return verify_each(kernel, {system}, random).front()["rcond"](0, 0).real();
}

TEST_CASE("rcond is near the true value on LAPACK's kinds of matrix, and 0 for a failed system") {
  const auto wanted = [](const Problem& problem) {
    return problem[lu::rcond] && exchanges_rows(problem) && !inverts(problem);
  };
  for_each_kernel(kernels(wanted), verify_lapack_kinds);
}

// With one heavy column, the condition in the 1-norm is about n^2 times that in the infinity-norm.
TEST_CASE("rcond is in the 1-norm, whichever column is the heaviest") {
  for_each_kernel(with_rcond(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Batch batch;
    for (const Index column : {Index{0}, random.below(problem.n()), problem.n() - 1}) {
      Matrix a = Matrix::diagonal(problem.n(), 1.0);
      for (Index i = 0; i < problem.n(); ++i) a(i, column) = random.unit(problem.type());
      batch.push_back(system_of(problem, "a heavy column",
                                exchanges_rows(problem) ? random.shuffled_rows(a) : a, random));
    }
    batch.push_back(system_of(problem, "a heavy row", applied(Op::transpose, batch[1].a), random));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a singular matrix is flagged by rcond, whether or not info catches it") {
  for_each_kernel(with_rcond(3), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Matrix a = embedded(Matrix::by_rows({{1, 2, 3}, {2, 2, 6}, {3, 6, 9}}), problem.n(), random);
    // Nothing else can be judged, as there is no true inverse.
    const Answer answer = launch(kernel, {system_of(problem, "singular", a, random)}, {}).front();
    const double rcond = answer["rcond"](0, 0).real();
    require(rcond >= 0 && rcond < precision(problem.type()).eps(), "rcond is " + to_text(rcond));
  });
}

TEST_CASE("rcond is 0 where the inverse overflows, and the other outputs stay right") {
  for_each_kernel(with_rcond(2), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Matrix a = Matrix::diagonal(problem.n(), 1.0);
    a.scale_row(random.below(problem.n()), power_of_two(precision(problem.type()).normal_exponent - 9));
    const Matrix x = random.integers(problem.type(), problem.n(), problem[field::nrhs]);
    const double rcond = rcond_of(kernel, exact_system("a subnormal pivot", a, x), random);
    require(rcond == 0, "rcond is " + to_text(rcond));
    if (exchanges_rows(problem)) verify_each(kernel, {subnormal(problem, random)}, random);
  });
}

TEST_CASE("rcond is 1 for a multiple of the identity at either end of the range") {
  for_each_kernel(with_rcond(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    for (const int exponent : {format.safe_exponent, -format.safe_exponent}) {
      const Matrix a = Matrix::diagonal(problem.n(), power_of_two(exponent));
      const double rcond = rcond_of(kernel, system_of(problem, "scaled identity", a, random), random);
      require(std::abs(rcond - 1) < 8 * format.eps(), "rcond is " + to_text(rcond));
    }
  });
}

TEST_CASE("with equilibrate, the scales of rows and columns harm neither x nor rcond") {
  for_each_kernel(kernels([](const Problem& problem) { return problem[lu::equilibrate]; }),
                  [](const Kernel& kernel, Random& random) {
                    const Problem& problem = kernel.problem;
                    const Index reach = precision(problem.type()).safe_exponent / 3;
                    Batch batch = batch_of(3, [&](Index) {
                      return system_of(problem, "scaled", dense(problem, random).a, random);
                    });
                    for (Index i = 0; i < problem.n(); ++i) {
                      for (const Index k : {0, 2}) {
                        const double scale = power_of_two(random.between(-reach, reach));
                        batch[k].a.scale_row(i, scale);
                        batch[k].b.scale_row(i, scale);
                        batch[k / 2 + 1].a.scale_column(i, power_of_two(random.between(-reach, reach)));
                      }
                    }
                    verify_each(kernel, batch, random);
                  });
}

}  // namespace
}  // namespace shoal::test
