#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "catalogue.hpp"
#include "launch.hpp"

namespace shoal::test {
namespace {

// Each of these may send a kernel down a slower path, which must not take the lanes beside it along.
System awkward(const Problem& problem, Index kind, Random& random) {
  switch (kind % 4) {
    case 0: return subnormal(problem, random);
    case 1: return with_zero_column(problem, random);
    case 2: return not_finite(problem, random);
    default: return lapack_kind(problem, random.between(7, lapack_kinds - 1), random);
  }
}

TEST_CASE("a system gets the same bits whatever the batch, its place in it and its neighbours") {
  for_each_kernel(of_every_kind(), [](const Kernel& kernel, Random& random) {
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
    const Placement placement = any_placement(problem, random);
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
