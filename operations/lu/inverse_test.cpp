#include <doctest/doctest.h>

#include "lapack.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

Recipes pivoted_inverses() {
  return kernels([](const Problem& problem) { return inverts(problem) && exchanges_rows(problem); });
}

TEST_CASE("an inverse meets the left residual's ratio on LAPACK's kinds of matrix, or gives getrf's info") {
  for_each_kernel(pivoted_inverses(), verify_lapack_kinds);
}

// Solving A X = I leaves a left residual that grows with the condition, most of all on these spectra.
TEST_CASE("the left residual stays small when one singular value is far from the others") {
  for_each_kernel(pivoted_inverses(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(4, [&](Index k) {
      const lapack::Shape shape{
          .condition = 0.001 / precision(problem.type()).eps(),
          .spectrum = k % 2 == 0 ? lapack::Spectrum::one_large : lapack::Spectrum::one_small};
      return system_of(problem, "one singular value apart",
                       lapack::latms(problem.type(), problem.n(), shape, random), random);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("the inverse of a scaled permutation is exact") {
  for_each_kernel(pivoted_inverses(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(2, [&](Index) {
      Matrix a(problem.n(), problem.n());
      for (Index i = 0; i < problem.n(); ++i)
        a(i, i) = random.unit(problem.type()) * power_of_two(random.between(-9, 9));
      return system_of(problem, "scaled permutation", random.shuffled_rows(a), random);
    });
    const std::vector<Answer> answers = verify_each(kernel, batch, random);
    for (Index k = 0; k < std::ssize(batch); ++k)
      require(answers[k]["x"] * batch[k].a == Matrix::diagonal(problem.n(), 1.0), "X A is not I");
  });
}

TEST_CASE("among tied pivots, an inverse finds the zero pivot that LAPACK does") {
  for_each_kernel(pivoted_inverses(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(4, [&](Index k) {
      return with_lapack_answer(problem,
                                system_of(problem, "ties", tied_matrix(problem, k % 3, random), random));
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("junk pivots given to getri spoil only their own system") {
  const auto getri = [](const Problem& problem) { return inverts(problem) && reads_pivots(problem); };
  for_each_kernel(kernels(getri), [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index k) {
      return k % 2 == 0 ? with_junk_pivots(kernel.problem, random) : dense(kernel.problem, random);
    };
    verify_each(kernel, batch_of(5, system), random);
  });
}

}  // namespace
}  // namespace shoal::test
