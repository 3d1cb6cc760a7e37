#include <doctest/doctest.h>

#include <algorithm>

#include "catalogue.hpp"
#include "team/in_team.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

bool has_teams() {
  return std::ranges::any_of(generator::all_operations(), [](const generator::Operation* operation) {
    return operation->family == family() &&
           dynamic_cast<const generator::InTeam*>(method_for(*operation, Algorithm::registers)) != nullptr;
  });
}

void verify_any_batch(const Kernel& kernel, Random& random) {
  Placement placement = any_placement(random);
  for (const bool in_place : {false, true}) {
    placement.in_place = in_place;
    if (!in_place || can_work_in_place(kernel.problem))
      verify(kernel, any_batch(kernel, kernel.systems_per_block + 3, random), placement);
  }
}

TEST_CASE("a shifted, assembled or masked system gets the answer of the same matrix in memory" *
          doctest::skip(!offers(family(), field::shifted) && !offers(family(), field::masked) &&
                        !offers(family(), field::assembly))) {
  for_each_kernel(formed_kernels(), verify_any_batch);
}

TEST_CASE("a mask spares any of a block's systems, or all of them, in any of several launches" *
          doctest::skip(!offers(family(), field::masked))) {
  const Recipes masked =
      where(formed_kernels(), [](const Problem& problem) { return problem[field::masked]; });
  for_each_kernel(in_grids_of(2, masked), [](const Kernel& kernel, Random& random) {
    Batch batch = any_batch(kernel, 2 * kernel.systems_per_block + 4, random);
    for (Index k = 0; k < std::ssize(batch); ++k)
      batch[k].given["mask"] = Matrix(1, 1, k < kernel.systems_per_block ? 0 : random.pick({0, 0, 1, -7}));
    verify(kernel, batch, random);
  });
}

TEST_CASE("each system of a mixed batch gets its own answer, in the caller's order" *
          doctest::skip(!offers(family(), field::mixed))) {
  for_each_kernel(mixed_kernels(), verify_any_batch);
}

TEST_CASE("a header's function gives right answers in a kernel of the user's" * doctest::skip(!has_teams())) {
  for_each_kernel(header_kernels(), verify_any_batch);
}

}  // namespace
}  // namespace shoal::test
