// Where a batch lies, and how long it is.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "catalogue.hpp"
#include "depth.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

void expect_same_bits(const Answer& first, const Answer& again, Index k, const Placement& placement) {
  if (!same_bits(first, again))
    fail("system " + std::to_string(k) + " has other bits, " + to_text(placement));
}

TEST_CASE("every kernel gives right answers at its default strides, and in any placement") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    verify(kernel, sample_batch(kernel.problem, kernel.systems_per_block + 2, random), Placement{});
    verify(kernel, any_batch(kernel, random.between(1, kernel.systems_per_block), random), random);
  });
}

TEST_CASE(
    "each operand follows a stride of its own, in place or not, and needs only a real number's alignment") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Batch batch = any_batch(kernel, kernel.systems_per_block + 2, random);
    Placement placement{.spacings = std::vector<Spacing>(5), .failures = false};
    for (Spacing& spacing : placement.spacings)
      spacing = {.gap = random.between(1, 8), .offset = random.between(1, 3)};
    verify(kernel, batch, placement);
    placement.in_place = true;
    if (can_work_in_place(kernel.problem)) verify(kernel, batch, placement);
  });
}

TEST_CASE("packed operands may each start at any alignment") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Batch batch = sample_batch(kernel.problem, kernel.systems_per_block + 1, random);
    const auto odd = [&] { return Spacing{.offset = random.between(1, 3)}; };
    verify(kernel, batch, Placement{.spacings = {odd(), {}, {}, {}, {}}});
    verify(kernel, batch, Placement{.spacings = {{}, odd(), odd(), odd(), odd()}, .in_place = random.coin()});
  });
}

TEST_CASE("a system's bits depend on neither the batch, nor its place there, nor a neighbour's NaN") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = sample_batch(problem, 3, random);
    const Placement placement = any_placement(random);
    const std::vector<Answer> first = launch(kernel, batch, {.in_place = placement.in_place});

    // The odd places hold the same systems in another order, and the even ones what is not finite.
    const auto source = [](Index k) { return (k / 2 + 2) % 3; };
    const Batch crowd = batch_of(std::max<Index>(6, kernel.systems_per_block + 2), [&](Index k) {
      if (k % 2 == 1) return batch[source(k)];
      System spoilt = shares_a(problem) ? batch[0] : not_finite(problem, random);
      spoilt.b = batch[0].b;
      if (!shares_b(problem)) spoilt.b(0, 0) = std::nan("");
      return spoilt;
    });
    const std::vector<Answer> second = launch(kernel, crowd, placement);
    for (Index k = 1; k < std::ssize(crowd); k += 2)
      expect_same_bits(first[source(k)], second[k], k, placement);
  });
}

// A block that takes several systems in turn meets what the last one left in its memory and its workspace.
TEST_CASE("a batch that needs more blocks than a grid has is served on both sides of each cut") {
  Recipes recipes = kernels();
  for (Index i = 0; i < std::ssize(recipes); ++i) recipes[i].max_blocks = 1 + i % 2;
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    // A block that keeps a shared matrix takes up to 32 right-hand sides at a turn.
    const Index turn = std::max(kernel.systems_per_block, shares_a(problem) ? 32 / problem[field::nrhs] : 1);
    const Index count = random.pick({2 * turn + 1, 3 * turn - 1, 3 * turn, 3 * turn + 1});
    verify(kernel, any_batch(kernel, std::max<Index>(count, 3), random), random);
  });
}

TEST_CASE(
    "separate batches of any sizes each get their own operands and scalars, however the launch is cut") {
  Recipes recipes = recipes_of(reference_of(family()).samples().corners);
  for (const Recipe& recipe : in_grids_of(3, recipes)) recipes.push_back(recipe);
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const generator::Shape a = signature_of(kernel.problem).operands.front();
    std::vector<Batch> batches(a.rows * a.columns <= 16 ? 20 : 4);
    std::vector<Call> calls;
    for (Batch& batch : batches) {
      const Index count = calls.size() == 1   ? 3 * kernel.systems_per_block + 1
                          : calls.size() == 2 ? 0
                                              : random.between(1, 5);
      batch = any_batch(kernel, count, random);
      calls.push_back({batch, any_placement(random)});
    }
    const std::vector<std::vector<Answer>> answers = launch_all(kernel, calls);
    for (std::size_t i = 0; i < calls.size(); ++i) verify_answers(kernel, calls[i], answers[i]);
  });
}

TEST_SUITE("large") {
  TEST_CASE("sizes to the limit give right answers") {
    for_each_kernel(large_kernels(), [](const Kernel& kernel, Random& random) {
      verify(kernel, any_batch(kernel, 2, random), random);
    });
  }

  // There are then more systems than the card runs at once, so blocks share multiprocessors and workspaces.
  TEST_CASE("each system of a long batch has the bits that it has in a short one (GPU only)" *
            doctest::skip(!on_gpu())) {
    const Recipes recipes = spread(kernels(), std::ssize(kernels()) / (slow() ? 8 : 12));
    for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
      constexpr Index period = 7;
      const Batch few = sample_batch(kernel.problem, period, random);
      const Placement placement = any_placement(random);
      const std::vector<Answer> right = verify(kernel, few, placement);

      Index entries = 0;
      for (const generator::Shape& shape : signature_of(kernel.problem).operands)
        entries += shape.rows * shape.columns;
      const Index count = std::min<Index>(65'537, 4'000'000 / entries);
      const std::vector<Answer> found =
          launch(kernel, batch_of(count, [&](Index k) { return few[k % period]; }), placement);
      for (Index k = 0; k < count; ++k) expect_same_bits(right[k % period], found[k], k, placement);
    });
  }
}

}  // namespace
}  // namespace shoal::test
