// Batches and counts past the limits of a grid's dimensions.
#include <doctest/doctest.h>

#include <optional>
#include <string>

#include "depth.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

// By each method that takes order 3. The host has no grid to outgrow, and takes only the planner's choice,
// as its lanes are too slow for these sizes.
Recipes in_each_algorithm(const Texts& texts) {
  Recipes recipes;
  for (const Problem& problem : problems_of(texts)) {
    if (!on_gpu()) recipes.push_back({.problem = problem});
    for (const Algorithm algorithm : {Algorithm::cramer, Algorithm::unrolled, Algorithm::registers}) {
      const std::optional<Problem> forced = valid(problem.with(field::algorithm, algorithm));
      if (forced && on_gpu()) recipes.push_back({.problem = *forced});
    }
  }
  return recipes;
}

Batch multiples_of_t(const Problem& problem, Index count) {
  return batch_of(count, [&](Index k) { return system_t(problem[field::nrhs], k + 1); });
}

TEST_SUITE("large") {
  TEST_CASE("batches around 65,536 are solved to the last system") {
    const Recipes recipes = in_each_algorithm({"gesv f32 n=3", "getrs f64 n=3"});
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      Batch batch = multiples_of_t(kernel.problem, 80'000);
      for (const Index count : {80'000, 65'537, 65'536, 65'535}) {
        if (count != 65'537 && !on_gpu() && !slow()) continue;
        batch.resize(count);
        verify(kernel, batch, Placement{.in_place = count % 2 == 0});
      }
    });
  }

  TEST_CASE("80,000 systems are solved across the edges of chunks") {
    const Recipes recipes = in_each_algorithm({"gesv f64 n=3 a=interleaved b=interleaved keep_factors"});
    for_each_kernel(in_grids_of(97, recipes), [](const Kernel& kernel, Random&) {
      verify(kernel, multiples_of_t(kernel.problem, 80'000), Placement{});
    });
  }

  TEST_CASE("each of 600,000 right-hand sides is solved, or kept or made NaN where the system fails") {
    Recipes recipes = in_each_algorithm({"gesv f32 n=3 nrhs=600000", "gesv f64 n=3 nrhs=600000 keep_factors",
                                         "getrs f64 n=3 nrhs=600000 op=transpose b=row-major"});
    if (!slow()) recipes = spread(recipes, on_gpu() ? 3 : 1);
    for (Recipe& recipe : recipes) {
      if (on_gpu()) continue;
      // Threads without a system still compute, and the host would run a block of them one by one.
      recipe.config = generator::TeamConfig{.algorithm = mapping_of(config_of(recipe)).algorithm,
                                            .threads = 2,
                                            .staging = generator::Staging::none};
    }
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      Batch batch = multiples_of_t(kernel.problem, 1);
      if (factors(kernel.problem)) {
        batch.insert(batch.begin(),
                     {.kind = "all ones", .a = Matrix(3, 3, 1), .b = batch.front().b, .info = 2});
      }
      verify(kernel, batch, Placement{.in_place = signature_of(kernel.problem).find("pivots") != nullptr});
    });
  }

  TEST_CASE("orders to the limit are backward stable at either end of the range, and pivot as LAPACK does") {
    for_each_kernel(where(large_kernels(), exchanges_rows), [](const Kernel& kernel, Random& random) {
      const Problem& problem = kernel.problem;
      Batch batch{lapack_kind(problem, random.between(is_plain(problem) ? 7 : 8, lapack_kinds - 1), random)};
      if (is_plain(problem)) batch.push_back(tied_system(problem, 0, random));
      verify_each(kernel, batch, random);
    });
  }

  TEST_CASE("one shared T of nine elements serves a million systems") {
    const Recipes recipes = in_each_algorithm({"gesv f32 n=3 a=shared"});
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      // The right-hand sides of a packed batch lie just as the columns of one wide matrix do.
      constexpr Index count = 1'000'000;
      const System wide = system_t(count, 1);
      Storage a(*signature_of(kernel.problem).find("a"), count);
      Storage b({.name = "b", .element = ElementType::f32, .rows = 3, .columns = count}, 1);
      Storage x({.name = "x", .element = ElementType::f32, .rows = 3, .columns = count}, 1);
      a.set(0, wide.a);
      b.set(0, wide.b);
      for (Storage* operand : {&a, &b, &x}) operand->upload(engine());
      kernel.plans.front().run(
          {.batch = count, .a = a.operand(false), .b = b.operand(false), .x = x.operand(true)});
      for (Storage* operand : {&a, &b, &x}) operand->download();

      if (!a.unchanged()) fail("a, an input, was written");
      const Matrix found = x.after(0);
      const Matrix& right = wide.x.value();
      for (Index k = 0; k < count; ++k) {
        for (Index i = 0; i < 3; ++i) {
          if (found(i, k) != right(i, k)) fail("system " + std::to_string(k) + " is wrong");
        }
      }
    });
  }
}

}  // namespace
}  // namespace shoal::test
