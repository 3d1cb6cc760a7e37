// What tools/gpu-check runs under memcheck and racecheck, which slow a kernel a hundredfold. The other suites
// have compiled these kernels.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "catalogue.hpp"
#include "depth.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

// The first of each kind, or under SHOAL_TEST_SLOW all of them.
template <class KindOf>
void add_one_of_each(Recipes& chosen, const Recipes& recipes, KindOf kind_of) {
  std::set<decltype(kind_of(recipes.front()))> seen;
  for (const Recipe& recipe : recipes) {
    if (recipe.problem.n() > 44 || std::ranges::count(chosen, recipe) > 0) continue;
    if (seen.insert(kind_of(recipe)).second || slow()) chosen.push_back(recipe);
  }
}

auto method_and_residence(const Recipe& recipe) {
  return std::pair(mapping_of(config_of(recipe)).algorithm, is_off_chip(recipe));
}

TEST_SUITE("sanitize") {
  TEST_CASE("each operation in each method and residence, and each option, gives right answers") {
    Recipes recipes = high_corners();
    add_one_of_each(recipes, kernels(), [](const Recipe& recipe) {
      return std::pair(recipe.problem.operation().name, method_and_residence(recipe));
    });
    add_one_of_each(recipes, kernels(), [](const Recipe& recipe) {
      return std::pair(shares_a(recipe.problem), recipe.problem.type());
    });
    add_one_of_each(recipes, formed_kernels(), [](const Recipe& recipe) {
      return std::tuple(recipe.problem[field::shifted], recipe.problem[field::masked],
                        assembles(recipe.problem));
    });
    if (offers(family(), field::mixed)) recipes.push_back(mixed_kernels().front());
    for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
      verify(kernel, any_batch(kernel, kernel.systems_per_block + 2, random), random);
    });
  }
}

}  // namespace
}  // namespace shoal::test
