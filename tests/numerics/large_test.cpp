// Batches and counts past the limits of a grid's dimensions.
#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

#include "catalogue.hpp"
#include "device.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

// Lanes on the host are too slow for these sizes, and have no grid to outgrow.
Recipes in_each_algorithm(std::initializer_list<Problem> problems) {
  Recipes recipes;
  for (Problem problem : problems) {
    for (const Algorithm algorithm : {Algorithm::cramer, Algorithm::unrolled, Algorithm::registers}) {
      problem.algorithm = algorithm;
      if (!takes(algorithm, problem) || (algorithm == Algorithm::registers && !on_gpu())) continue;
      recipes.push_back({.problem = generator::checked(problem)});
      if (!on_gpu()) break;
    }
  }
  return recipes;
}

Batch multiples_of_t(const Problem& problem, Index count) {
  return batch_of(count, [&](Index k) { return system_t(problem, k + 1); });
}

TEST_SUITE("large") {
  TEST_CASE("batches around 65,536 are solved to the last system") {
    const Recipes recipes =
        in_each_algorithm({{.type = Type::f32, .n = 3}, {.operation = Operation::getrs, .n = 3}});
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      Batch batch = multiples_of_t(kernel.problem, 80'000);
      for (const Index count : {80'000, 65'537, 65'536, 65'535}) {
        batch.resize(count);
        verify(kernel, batch, Placement{.in_place = count % 2 == 0});
      }
    });
  }

  TEST_CASE("80,000 systems are solved across the edges of chunks") {
    const Layout interleaved = Layout::interleaved();
    Recipes recipes = in_each_algorithm(
        {{.n = 3, .a = interleaved, .b = interleaved, .x = interleaved, .keep_factors = true}});
    for (Recipe& recipe : recipes) recipe.max_blocks = 97;
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      verify(kernel, multiples_of_t(kernel.problem, 80'000), Placement{});
    });
  }

  TEST_CASE("each of 600,000 right-hand sides is solved, or kept or made NaN where the system fails") {
    constexpr Index nrhs = 600'000;
    const Layout rows = Layout::row_major();
    Recipes recipes = in_each_algorithm(
        {{.type = Type::f32, .n = 3, .nrhs = nrhs},
         {.n = 3, .nrhs = nrhs, .keep_factors = true},
         {.operation = Operation::getrs, .n = 3, .nrhs = nrhs, .op = Op::transpose, .b = rows, .x = rows}});
    for (Recipe& recipe : recipes) {
      // Threads without a system still compute, and the host would run a block of them one by one.
      if (!on_gpu())
        recipe.config = {
            .algorithm = recipe.problem.algorithm, .threads = 2, .staging = generator::Staging::none};
    }
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      Batch batch = multiples_of_t(kernel.problem, 1);
      if (kernel.problem.factors()) {
        batch.insert(batch.begin(),
                     {.kind = "all ones", .a = Matrix(3, 3, 1), .b = batch.front().b, .info = 2});
      }
      verify(kernel, batch, Placement{.in_place = kernel.problem.has_pivots()});
    });
  }

  TEST_CASE("orders to the limit are backward stable, pivot as LAPACK does, and report a zero column") {
    for_each_kernel(of_large_orders(), [](const Kernel& kernel, Random& random) {
      const Problem& problem = kernel.problem;
      const Matrix x = random.integers(problem.type, problem.n, problem.nrhs);
      Batch batch{lapack_kind(problem, random.between(7, lapack_kinds - 1), random),
                  with_zero_column(problem, random)};
      if (on_gpu()) {
        batch.push_back(dense(problem, random));
        batch.push_back(
            with_lapack_answer(problem.type, exact_system("ties", tied_matrix(problem, 0, random), x)));
      }
      verify(kernel, with_shared_operands(problem, batch), random);
    });
  }

  TEST_CASE("one shared T of nine elements serves a million systems") {
    const Recipes recipes = in_each_algorithm({{.type = Type::f32, .n = 3, .a = Layout::shared()}});
    for_each_kernel(recipes, [](const Kernel& kernel, Random&) {
      // The right-hand sides of a packed batch lie just as the columns of one wide matrix do.
      constexpr Index count = 1'000'000;
      const System wide = system_t({.nrhs = count}, 1);
      Storage a(Type::f32, Layout::shared(), {.batch = count, .rows = 3, .columns = 3});
      Storage b(Type::f32, {}, {.batch = 1, .rows = 3, .columns = count});
      Storage x(Type::f32, {}, {.batch = 1, .rows = 3, .columns = count});
      a.set(0, wide.a);
      b.set(0, wide.b);
      for (Storage* operand : {&a, &b, &x}) operand->upload(engine());
      kernel.plans.front().run({.batch = count, .a = a.readable(), .b = b.readable(), .x = x.writable()});
      for (Storage* operand : {&a, &b, &x}) operand->download();

      if (!a.unchanged()) fail("a, an input, was written");
      const Matrix found = x.get(0);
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
