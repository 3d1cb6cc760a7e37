#include <doctest/doctest.h>

#include <fmt/format.h>

#include "call.hpp"
#include "catalogue.hpp"
#include "device.hpp"
#include "lapack.hpp"
#include "ratios.hpp"

namespace shoal::test {
namespace {

// Any 24 turns in a row meet every side, triangle, op and diagonal together.
Problem triangular(Index turn, Index n) {
  return {.operation = Operation::trsm,
          .type = static_cast<Type>((turn + turn / 4 + turn / 24) % 4),
          .n = n,
          .side = static_cast<Side>(turn % 2),
          .triangle = static_cast<Triangle>(turn / 2 % 2),
          .op = static_cast<Op>(turn % 3),
          .diagonal = static_cast<Diagonal>(turn / 4 % 2)};
}

Recipes any_triangles() {
  Random random("triangles");
  Recipes recipes;
  for (Index turn = 0; turn < (on_gpu() ? 240 : 24); ++turn) {
    Problem problem =
        triangular(turn, random.between(1, random.pick<Index>({4, 9, 20, on_gpu() ? 140 : 45})));
    problem.nrhs = random.pick<Index>({1, 1, 2, 4, 7, 37});
    const Algorithm algorithm = random.pick({Algorithm::automatic, Algorithm::registers, Algorithm::block});
    if (takes(algorithm, problem)) problem.algorithm = algorithm;
    recipes.push_back(any_recipe(problem, random));
  }
  return recipes;
}

// One for each team.
Recipes triangle_teams() {
  return recipes_of({"trsm f64 n=3,12,40", "trsm f32 n=20 triangle=upper algorithm=block"});
}

void verify_triangles(const Kernel& kernel, Random& random) {
  verify_all(kernel, {any_systems(kernel.problem, kernel.systems_per_block + 1, random),
                      any_call(kernel.problem, random.between(1, 2 * kernel.systems_per_block), random)});
}

TEST_CASE("any triangular solve is BLAS's, whatever the other triangle and a unit diagonal hold") {
  for_each_kernel(any_triangles(), verify_triangles);
}

TEST_CASE("triangles of every order are solved") {
  Recipes recipes = triangle_teams();
  if (on_gpu()) {
    recipes = recipes_of({"trsm f64 n=1..66", "trsm f32,c128 n=200,512 nrhs=1,9 triangle=lower,upper"});
    for (Index n = 1; n <= 130; ++n) recipes.push_back({.problem = triangular(n, n)});
  }
  for_each_kernel(recipes, verify_triangles);
}

TEST_CASE(
    "triangular solves are backward stable where they are ill-conditioned or near the ends of the range") {
  for_each_kernel(triangle_teams(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const bool lower = problem.triangle == Triangle::lower;
    const Precision format = precision(problem.type);
    BlasCall call = any_systems(problem, 3, random);
    for (Index k = 0; k < 3; ++k) {
      auto& [a, b, x] = call.systems[k];
      a = lapack::latms(problem.type, problem.n,
                        {.lower = lower, .upper = !lower, .condition = k == 0 ? 0.05 / format.eps() : 2},
                        random);
      a = rounded(problem.type, a * power_of_two(k == 0   ? 0
                                                 : k == 1 ? format.safe_exponent
                                                          : -format.safe_exponent));
      b = rounded(problem.type, a * b);
    }
    const std::vector<Matrix> solutions = launch_all(kernel, {call})[0];
    for (Index k = 0; k < 3; ++k) {
      const double ratio = solve_ratio(problem.type, call.systems[k][0], solutions[k], call.systems[k][1]);
      if (!(ratio < ratio_limit)) fail(fmt::format("system {} has a ratio of {}", k, ratio));
    }
  });
}

TEST_CASE("with alpha = 0 the solution is zero, though A and B hold NaN") {
  for_each_kernel(triangle_teams(), [](const Kernel& kernel, Random&) {
    const Matrix zeros(kernel.problem.n, 1);
    const Triple system{of_nan({kernel.problem.n, kernel.problem.n}), of_nan(zeros), of_nan(zeros)};
    const Matrix x = launch_all(kernel, {{.systems = {system}, .alpha = 0}})[0][0];
    if (x != zeros) fail("x is " + to_text(x));
  });
}

}  // namespace
}  // namespace shoal::test
