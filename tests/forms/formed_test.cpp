#include <doctest/doctest.h>

#include <algorithm>

#include "cases.hpp"
#include "dealer.hpp"
#include "device.hpp"
#include "formed_launch.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

// Those that are neither shifted nor only masked are assembled.
const std::vector<Problem> formed_forms{
    {.operation = Operation::gesv, .shifted = true},
    {.operation = Operation::gesv, .masked = true, .data_bytes = 1, .rhs = true, .consume = true},
    {.operation = Operation::getrf, .rcond = true, .shifted = true, .masked = true},
    {.operation = Operation::posv, .keep_factors = true, .data_bytes = 1, .consume = true},
    {.operation = Operation::inverse, .shifted = true, .masked = true},
    {.operation = Operation::getrs, .masked = true},
    {.operation = Operation::posv, .keep_factors = true, .shifted = true, .masked = true},
    {.operation = Operation::gesv, .keep_factors = true, .rcond = true, .data_bytes = 1, .rhs = true},
    {.operation = Operation::inverse, .rcond = true, .data_bytes = 1},
    {.operation = Operation::gesv, .masked = true},
    {.operation = Operation::gesv, .keep_factors = true, .shifted = true},
    {.operation = Operation::getrf, .masked = true, .data_bytes = 1},
    {.operation = Operation::posv, .data_bytes = 1, .rhs = true},
    {.operation = Operation::potrs, .masked = true},
    {.operation = Operation::gesv, .pivoting = Pivoting::none, .shifted = true, .masked = true},
    {.operation = Operation::gesv, .data_bytes = 1}};

Problem dealt(const Problem& form, Dealer& dealer) {
  Problem problem = dealer.laid_out(generator::as_stored(form));
  problem.shifted = form.shifted;
  problem.masked = form.masked;
  problem.rhs = form.rhs;
  problem.consume = form.consume;
  if (form.shifted && dealer.random().below(4) == 0) problem.a = Layout::shared();
  if (form.data_bytes == 0) return generator::checked(problem);
  if (!problem.writes_factors()) problem.a = {};
  if (form.rhs) problem.b = {};
  if (form.consume) problem.x = problem.b;
  return generator::checked(with_test_assembly(problem));
}

Recipe any_candidate(const Problem& problem, Random& random) {
  return {.problem = problem, .config = random.pick(generator::candidates(problem, target()))};
}

// The host takes every other form in each algorithm.
void add_each_team(Recipes& recipes, Dealer& dealer) {
  Random& random = dealer.random();
  Index turn = 0;
  for (const Problem& form : formed_forms) {
    for (const Algorithm algorithm : {Algorithm::unrolled, Algorithm::registers, Algorithm::block}) {
      for (Index left = on_gpu() ? 3 : ++turn % 2; left > 0; --left)
        recipes.push_back(
            any_candidate(dealt(sized_for(algorithm, dealer.typed(form), random), dealer), random));
    }
    if (!on_gpu() && turn % 5 != 1) continue;
    Problem problem = dealer.typed(form);
    problem.n = random.between(17, 21);
    problem.algorithm = Algorithm::block;
    problem = dealt(problem, dealer);
    recipes.push_back({.problem = problem, .config = off_chip(problem, random)});
  }
}

const Recipes& formed_kernels() {
  static const Recipes all = [] {
    Recipes recipes;
    Dealer dealer("formed");
    add_each_team(recipes, dealer);
    for (Problem form : {formed_forms[0], formed_forms[1]}) {
      form.n = 3;
      form.algorithm = Algorithm::cramer;
      recipes.push_back({.problem = dealt(dealer.typed(form), dealer)});
    }
    // Its staged copies look at the mask, between the calls of consume() that clear it.
    recipes.push_back({.problem = with_test_assembly(
                           {.n = 4, .nrhs = 9, .keep_factors = true, .masked = true, .consume = true})});
    // Its teams leave a warp spare lanes.
    const Problem uneven = with_test_assembly({.n = 11, .rhs = true, .consume = true});
    const std::vector<generator::Config> configs = generator::candidates(uneven, target());
    recipes.push_back(
        {.problem = uneven, .config = *std::ranges::find(configs, 6, &generator::Config::lanes)});
    if (!on_gpu()) return recipes;
    for (const Problem& problem :
         generator::parse_problems("gesv f64 n=1,3,8,16,32,54,200 shifted masked=false,true"))
      recipes.push_back({.problem = problem});
    for (const Index n : {1, 6, 8, 24, 54, 200})
      recipes.push_back({.problem = with_test_assembly({.n = n, .rhs = true, .consume = n % 3 == 0})});
    return recipes;
  }();
  return all;
}

void verify_with_mask(const Kernel& kernel, const std::vector<std::int32_t>& mask, Random& random) {
  Batch batch = mixed_batch(kernel.problem, std::ssize(mask), random);
  for (const Plan& plan : kernel.plans) verify_formed(kernel.problem, plan, batch, mask, random);
}

TEST_CASE("a shifted, assembled or masked system gets the answer of the same matrix in memory") {
  for_each_kernel(formed_kernels(), [](const Kernel& kernel, Random& random) {
    std::vector<std::int32_t> mask(kernel.systems_per_block + 3, 1);
    // The first block is then whole.
    if (kernel.problem.masked) mask.back() = 0;
    verify_with_mask(kernel, mask, random);
  });
}

TEST_CASE("a mask spares any of a block's systems, or all of them, in any of several launches") {
  Recipes recipes = where(formed_kernels(), [](const Problem& problem) { return problem.masked; });
  for (Recipe& recipe : recipes) recipe.max_blocks = 2;
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    std::vector<std::int32_t> mask(2 * kernel.systems_per_block + 4, 0);
    for (Index k = kernel.systems_per_block; k < std::ssize(mask); ++k) mask[k] = random.pick({0, 0, 1, -7});
    verify_with_mask(kernel, mask, random);
  });
}

}  // namespace
}  // namespace shoal::test
