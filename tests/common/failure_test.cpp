#include <doctest/doctest.h>

#include <algorithm>

#include "catalogue.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

TEST_CASE("without info, a failure still shows as NaN in its output and in the counter") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    verify(kernel, sample_batch(kernel.problem, 5, random),
           Placement{.info = false, .failures = random.below(3) != 0});
  });
}

TEST_CASE("NaN and infinity in a matrix do what the family promises, and stay in their own system") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index k) {
      return k == 2 ? dense(kernel.problem, random) : not_finite(kernel.problem, random);
    };
    verify_each(kernel, batch_of(shares_an_operand(kernel.problem) ? 2 : 5, system), random);
  });
}

// If a family can share its matrix, one of its corners does.
bool can_share_a() {
  return std::ranges::any_of(problems_of(reference_of(family()).samples().corners), shares_a);
}

TEST_CASE("a shared matrix that fails does so for every system" * doctest::skip(!can_share_a())) {
  for_each_kernel(kernels(shares_a), [](const Kernel& kernel, Random& random) {
    const Batch batch =
        over_a_block(kernel, 3, [&](Index) { return with_zero_column(kernel.problem, random); });
    verify(kernel, with_shared_operands(kernel.problem, batch), random);
  });
}

}  // namespace
}  // namespace shoal::test
