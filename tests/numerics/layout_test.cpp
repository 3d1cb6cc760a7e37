#include <doctest/doctest.h>

#include "catalogue.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

Batch mostly_dense(const Kernel& kernel, Index count, Random& random) {
  const auto system = [&](Index k) {
    return k % 5 == 3 ? with_zero_column(kernel.problem, random) : dense(kernel.problem, random);
  };
  return with_shared_operands(kernel.problem, batch_of(count, system));
}

void verify_every_layout(const Placement& placement) {
  const auto fits = [&](const Problem& problem) {
    return !placement.in_place || can_solve_in_place(problem);
  };
  for_each_kernel(where(of_every_layout(), fits), [&](const Kernel& kernel, Random& random) {
    verify(kernel, mostly_dense(kernel, kernel.systems_per_block + 3, random), placement);
  });
}

bool shares_a(const Problem& problem) { return problem.a.kind() == Layout::Kind::shared; }

TEST_CASE("every layout is read and written at its default batch stride") { verify_every_layout({}); }

TEST_CASE("each operand follows a batch stride of its own") {
  verify_every_layout({.a = {.gap = 3}, .b = {.gap = 8}, .x = {.gap = 1}, .pivots = {.gap = 2}});
}

TEST_CASE("x may be b in every layout") {
  verify_every_layout({.in_place = true});
  verify_every_layout({.b = {.gap = 5}, .in_place = true});
}

TEST_CASE("operands need only the alignment of a real number, even complex ones") {
  verify_every_layout({.a = {.offset = 1}, .b = {.offset = 3}, .x = {.offset = 1}, .pivots = {.offset = 1}});
}

TEST_CASE("packed operands may each start at any alignment") {
  const auto small = [](const Problem& problem) { return problem.n <= 8 || problem.n % 8 == 0; };
  for_each_kernel(where(of_every_order(), small), [](const Kernel& kernel, Random& random) {
    const Batch batch = mostly_dense(kernel, kernel.systems_per_block + 1, random);
    verify(kernel, batch, Placement{.a = {.offset = random.between(1, 3)}});
    verify(kernel, batch,
           Placement{.b = {.offset = random.between(0, 3)}, .x = {.offset = random.between(1, 3)}});
  });
}

TEST_CASE("matrices of order 4 may lie 17 elements apart from any start") {
  Recipes recipes;
  for (const Algorithm algorithm : {Algorithm::unrolled, Algorithm::registers}) {
    recipes.push_back({.problem = generator::checked({.type = Type::f32, .n = 4, .algorithm = algorithm})});
  }
  for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
    const Batch batch = over_a_block(kernel, 1, [](Index k) {
      return exact_system("2 I", Matrix::diagonal(4, 2), Matrix(4, 1, 0.5 * static_cast<double>(k + 1)));
    });
    for (const Index offset : {1, 2, 3}) verify(kernel, batch, Placement{.a = {.gap = 1, .offset = offset}});
  });
}

TEST_CASE("one shared T, or its factors and pivots, serves three systems") {
  const auto wanted = [](const Problem& problem) { return problem.n == 3 && shares_a(problem); };
  for_each_kernel(where(of_every_layout(), wanted), [](const Kernel& kernel, Random& random) {
    const Batch batch = batch_of(3, [&](Index k) { return system_t(kernel.problem, k + 1); });
    verify(kernel, with_shared_operands(kernel.problem, batch), random);
  });
}

TEST_CASE("a shared singular matrix fails every system") {
  const auto wanted = [](const Problem& problem) { return problem.factors() && shares_a(problem); };
  for_each_kernel(where(of_every_layout(), wanted), [](const Kernel& kernel, Random& random) {
    const Batch batch =
        over_a_block(kernel, 3, [&](Index) { return with_zero_column(kernel.problem, random); });
    verify(kernel, with_shared_operands(kernel.problem, batch), random);
  });
}

TEST_CASE("a shared matrix serves more systems than the device runs at once") {
  Recipes recipes = where(of_every_layout(), shares_a);
  for (Recipe& recipe : recipes) recipe.max_blocks = 2;
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const bool by_block = kernel.problem.algorithm == Algorithm::block && kernel.problem.nrhs < 32;
    const Index turn = by_block ? 32 / kernel.problem.nrhs : kernel.systems_per_block;
    verify(kernel, mostly_dense(kernel, 4 * turn + 1, random), random);
  });
}

TEST_CASE("a batch cut into several launches is solved on both sides of each cut") {
  Recipes recipes = of_every_layout();
  for (const Recipe& recipe : of_several_counts()) recipes.push_back(recipe);
  for (const Recipe& recipe : of_every_order()) {
    if (recipe.problem.n == 3 || recipe.problem.n == 8) recipes.push_back(recipe);
  }
  for (Recipe& recipe : recipes) recipe.max_blocks = 2;
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Index chunk = 2 * kernel.systems_per_block;
    const Index count = random.pick({chunk + 1, 2 * chunk - 1, 2 * chunk, 2 * chunk + 1});
    verify(kernel, mostly_dense(kernel, count, random), random);
  });
}

}  // namespace
}  // namespace shoal::test
