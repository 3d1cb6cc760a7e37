#include <doctest/doctest.h>

#include <cstdint>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

Recipes without_pivoting() {
  return kernels([](const Problem& problem) { return !exchanges_rows(problem); });
}

TEST_CASE("without pivoting, diagonally dominant matrices meet the ratios at any scale") {
  for_each_kernel(without_pivoting(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(3, [&](Index k) {
      const double scale = power_of_two((k - 1) * precision(problem.type()).safe_exponent);
      return system_of(problem, "dominant", dense(problem, random).a * scale, random);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("rows stay where they are under multipliers that pivoting would not allow, even if subnormal") {
  for_each_kernel(without_pivoting(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(3, [&](Index k) {
      const double scale = k < 2 ? 1 : power_of_two(precision(problem.type()).normal_exponent - 9);
      const Matrix l = shallow_triangle(problem, 2, random);
      const Matrix u = applied(Op::transpose, shallow_triangle(problem, 1, random)) * scale;
      System system = exact_system("multipliers of 2", l * u,
                                   random.integers(problem.type(), problem.n(), problem[field::nrhs]));
      system.exact["a"] = u;
      for (Index j = 0; j < problem.n(); ++j) {
        for (Index i = j + 1; i < problem.n(); ++i) system.exact["a"](i, j) = l(i, j);
      }
      return system;
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a zero pivot that an exchange would avoid sets info, and leaves finite factors") {
  const auto wanted = [](const Problem& problem) {
    return !exchanges_rows(problem) && signature_of(problem).info;
  };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Batch batch = batch_of(3, [&](Index) { return dense(problem, random); });
    for (const auto& [k, pivot] : {std::pair<Index, Index>{0, 0}, {2, random.below(problem.n())}}) {
      for (Index j = 0; j <= pivot; ++j) batch[k].a(pivot, j) = 0;
      batch[k].info = static_cast<std::int32_t>(pivot + 1);
    }
    verify_each(kernel, batch, random);
  });
}

}  // namespace
}  // namespace shoal::test
