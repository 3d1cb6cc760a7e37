#include <doctest/doctest.h>

#include <string>

#include "assembly.hpp"
#include "depth.hpp"
#include "header_call.hpp"
#include "problem/text.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

Problem assembled(const std::string& text, bool rhs, bool consume) {
  return generator::checked(
      with_test_assembly(generator::parse_problem(text)).set(field::rhs, rhs).set(field::consume, consume));
}

TEST_CASE("matrices of order 4 may lie 17 elements apart from any start") {
  for_each_kernel(
      recipes_of({"gesv f32 n=4 algorithm=unrolled,registers"}), [](const Kernel& kernel, Random&) {
        const Batch batch = over_a_block(kernel, 1, [](Index k) {
          return exact_system("2 I", Matrix::diagonal(4, 2), Matrix(4, 1, 0.5 * static_cast<double>(k + 1)));
        });
        for (const Index offset : {1, 2, 3})
          verify(kernel, batch, Placement{.spacings = {{.gap = 1, .offset = offset}, {}, {}}});
      });
}

TEST_CASE("one shared T, or its factors and pivots, serves three systems") {
  const auto wanted = [](const Problem& problem) {
    return problem.n() == 3 && shares_a(problem) && is_plain(problem);
  };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Batch batch = batch_of(3, [&](Index k) { return system_t(kernel.problem[field::nrhs], k + 1); });
    verify(kernel, with_shared_operands(kernel.problem, batch), random);
  });
}

TEST_CASE("shifts, masks and assemblies serve Cramer's rule, staged copies and teams of any width") {
  Recipes recipes = recipes_of({"gesv c64 n=3 nrhs=2 shifted algorithm=cramer"});
  recipes.push_back({.problem = assembled("gesv f64 n=3 masked algorithm=cramer", true, true)});
  // Its staged copies look at the mask, between the calls of consume() that clear it.
  recipes.push_back({.problem = assembled("gesv f64 n=4 nrhs=9 keep_factors masked", false, true)});
  const Problem uneven = assembled("gesv f64 n=11", true, true);
  recipes.push_back({.problem = uneven, .config = uneven_teams(uneven).at(0)});
  if (slow() && on_gpu()) {
    for (const Recipe& recipe : recipes_of({"gesv f64 n=1,3,8,16,32,54,200 shifted masked=false,true"}))
      recipes.push_back(recipe);
    for (const Index n : {1, 6, 8, 24, 54, 200})
      recipes.push_back({.problem = assembled("gesv f64 n=" + std::to_string(n), true, n % 3 == 0)});
  }
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    verify(kernel, any_batch(kernel, 2 * kernel.systems_per_block + 3, random), random);
  });
}

TEST_CASE("a header serves any leading dimension, count of right-hand sides and number of lanes") {
  Recipes recipes;
  const auto add = [&](const Texts& texts) {
    for (const Problem& problem : problems_of(texts)) recipes.push_back(calling_header(problem));
  };
  add({"gesv f64 n=3", "gesv c64 n=13 nrhs=6 keep_factors rcond a=row-major:15"});
  if (slow() || on_gpu()) {
    add({"inverse f64 n=9", "getrs f32 n=5 op=transpose"});
    for (const int lanes : {1, 2, 4})
      recipes.push_back(calling_header(generator::parse_problem("gesv f64 n=8"), lanes));
  }
  if (slow()) add({"gesv f32,c128 n=1,16,24,32", "getrs f64 n=70"});
  for_each_kernel(recipes, verify_samples);
}

}  // namespace
}  // namespace shoal::test
