// Batches in which the systems of one block take different paths.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

System any_system(const Problem& problem, Random& random) {
  switch (random.below(8)) {
    case 0: return subnormal(problem, random);
    case 1: return not_finite(problem, random);
    case 2:
    case 3: return lapack_kind(problem, random.below(lapack_kinds), random);
    case 4:
    case 5: return tied_system(problem, random.pick({0, 0, 1, 2}), random);
    default: return dense(problem, random);
  }
}

TEST_CASE("any mixture of hard and easy systems gets right answers") {
  for_each_kernel(in_grids_of(1, plain_kernels()), [](const Kernel& kernel, Random& random) {
    const Index count = kernel.systems_per_block + random.between(2, kernel.systems_per_block + 4);
    verify(kernel, batch_of(count, [&](Index) { return any_system(kernel.problem, random); }), random);
  });
}

// Each of these may send a kernel down a slower path, which must not take the lanes beside it along.
System awkward(const Problem& problem, Index kind, Random& random) {
  switch (kind % 4) {
    case 0: return subnormal(problem, random);
    case 1: return with_zero_column(problem, random);
    case 2: return not_finite(problem, random);
    default: return lapack_kind(problem, random.between(7, lapack_kinds - 1), random);
  }
}

TEST_CASE("a system gets the same bits beside neighbours that take the slow paths") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto expect_same = [](const Answer& first, const Answer& again, Index k, const std::string& when) {
      if (!same_bits(first, again)) fail("system " + std::to_string(k) + " got other bits " + when);
    };

    constexpr Index count = 4;
    const Batch plain = batch_of(count, [&](Index) { return dense(problem, random); });
    const std::vector<Answer> first = launch(kernel, plain, {.failures = false});

    // Even places hold those systems again, backwards, and odd places hold awkward ones.
    const auto original = [](Index k) { return count - 1 - k / 2 % count; };
    const Batch mixed = over_a_block(kernel, 2 * count, [&](Index k) {
      return k % 2 == 0 ? plain[original(k)] : awkward(problem, k / 2, random);
    });
    const Placement placement = any_placement(random);
    const std::vector<Answer> again = launch(kernel, mixed, placement);
    for (Index k = 0; k < std::ssize(mixed); k += 2) {
      expect_same(first[original(k)], again[k], k, "among awkward neighbours, " + to_text(placement));
    }

    const Index k = random.below(std::ssize(mixed));
    const Answer alone = launch(kernel, {mixed[k]}, {.in_place = placement.in_place}).front();
    expect_same(again[k], alone, k, "alone (" + std::string(mixed[k].kind) + ")");
  });
}

}  // namespace
}  // namespace shoal::test
