// Inputs on which Cramer's rule alone goes wrong, so that only its guard can meet the ratio.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "lapack.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

using lapack::Spectrum;

void verify_cramer(const std::function<System(const Problem&, Random&)>& system) {
  Recipes recipes = plain_kernels();
  std::erase_if(recipes, [](const Recipe& recipe) {
    return mapping_of(config_of(recipe)).algorithm != Algorithm::cramer;
  });
  for_each_kernel(recipes, [&](const Kernel& kernel, Random& random) {
    verify(kernel, batch_of(600, [&](Index) { return system(kernel.problem, random); }), random);
  });
}

// The conditions are spread evenly in their exponent, so that some lie on each side of any threshold.
Matrix of_any_condition(const Problem& problem, Random& random) {
  const double condition = std::pow(0.05 / precision(problem.type()).eps(), std::abs(random.real()));
  const Spectrum spectrum = random.pick({Spectrum::one_large, Spectrum::one_small, Spectrum::geometric});
  return lapack::latms(problem.type(), problem.n(), {.condition = condition, .spectrum = spectrum}, random);
}

Matrix any_columns(const Problem& problem, Random& random) {
  return random.matrix(problem.type(), problem.n(), problem[field::nrhs]);
}

TEST_CASE("Cramer's rule meets the ratio at any condition") {
  verify_cramer([](const Problem& problem, Random& random) {
    return System{.kind = "any b", .a = of_any_condition(problem, random), .b = any_columns(problem, random)};
  });
}

TEST_CASE("Cramer's rule meets the ratio where b = A x makes its numerators cancel") {
  verify_cramer([](const Problem& problem, Random& random) {
    const Matrix a = of_any_condition(problem, random);
    return rounded_system(problem, "b = a x", a, any_columns(problem, random));
  });
}

TEST_CASE("Cramer's rule meets the ratio in each column, though only one of them is hard") {
  verify_cramer([](const Problem& problem, Random& random) {
    const Matrix a = of_any_condition(problem, random);
    System system = rounded_system(problem, "one hard column", a, any_columns(problem, random));
    const Matrix easy = any_columns(problem, random);
    const Index hard = random.below(problem[field::nrhs]);
    for (Index j = 0; j < problem[field::nrhs]; ++j) {
      const double scale = random.below(4) == 0 ? 0 : 1;
      for (Index i = 0; i < problem.n() && j != hard; ++i) system.b(i, j) = scale * easy(i, j);
    }
    return system;
  });
}

TEST_CASE("Cramer's rule meets the ratio with badly scaled rows and columns") {
  verify_cramer([](const Problem& problem, Random& random) {
    const Index widest = random.between(1, precision(problem.type()).safe_exponent / 4);
    Matrix a = lapack::latms(problem.type(), problem.n(), {.condition = 100}, random);
    Matrix x = any_columns(problem, random);
    for (Index i = 0; i < problem.n(); ++i) {
      a.scale_row(i, power_of_two(random.between(-widest, widest)));
      const double scale = power_of_two(random.between(-widest, widest));
      a.scale_column(i, scale);
      if (random.coin()) x.scale_row(i, 1 / scale);
    }
    return rounded_system(problem, "badly scaled", a, x);
  });
}

TEST_CASE("Cramer's rule meets the ratio where its products overflow or underflow") {
  verify_cramer([](const Problem& problem, Random& random) {
    const Index safe = precision(problem.type()).safe_exponent;
    // A third of the draws put the determinant at the edge of the range.
    const Index edge = -precision(problem.type()).normal_exponent / problem.n() + random.between(-12, 12);
    const Index of_a =
        std::clamp(random.pick({edge, -edge, random.between(-safe, safe), random.between(-safe, safe),
                                random.between(-safe, safe) / 2, random.between(-safe, safe) / 4}),
                   -safe, safe);
    const Index of_x = random.between(std::max(-safe, -safe - of_a), std::min(safe, safe - of_a));
    const Matrix a =
        lapack::latms(problem.type(), problem.n(), {.condition = random.pick({2.0, 300.0})}, random);
    const Matrix x = any_columns(problem, random);
    return rounded_system(problem, "extreme scale", a * power_of_two(of_a), x * power_of_two(of_x));
  });
}

}  // namespace
}  // namespace shoal::test
