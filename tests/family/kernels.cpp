#include "kernels.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "dealer.hpp"
#include "device.hpp"
#include "problem/text.hpp"

namespace shoal::test {

namespace {

void add_once(Recipes& recipes, const Recipe& recipe) {
  if (std::ranges::find(recipes, recipe) == recipes.end()) recipes.push_back(recipe);
}

void add_candidates(Recipes& recipes) {
  for (const Algorithm algorithm : {Algorithm::unrolled, Algorithm::registers, Algorithm::block}) {
    Dealer dealer(generator::name(algorithm));
    for (const Problem& form : family_forms()) {
      for (int sample = 0; sample < (on_gpu() ? 6 : 1); ++sample) {
        const Problem problem = dealer.laid_out(sized_for(algorithm, dealer.typed(form), dealer.random()));
        add_once(recipes, {.problem = problem,
                           .config = dealer.random().pick(generator::candidates(problem, target()))});
      }
    }
  }
}

void add_blocks_off_chip(Recipes& recipes) {
  Dealer dealer("off chip");
  Random& random = dealer.random();
  const Index forms = std::ssize(family_forms());
  for (Index turn = 0; turn < (on_gpu() ? 3 * forms : forms); turn += on_gpu() ? 1 : 2) {
    Problem problem = dealer.typed(family_forms()[turn % forms]);
    problem.n = random.between(17, on_gpu() ? 44 : 21);
    if (problem.has_m()) problem.m = problem.n + random.pick({0, 3, 17});
    problem.algorithm = Algorithm::block;
    problem = dealer.laid_out(problem);
    add_once(recipes, {.problem = problem, .config = off_chip(problem, random)});
  }
}

void add_choices(Recipes& recipes, Dealer& dealer, Index size, Index count, Index& turn) {
  for (const Index end = turn + count; turn < end; ++turn) {
    const Problem form = dealer.typed(family_forms()[turn % std::ssize(family_forms())]);
    add_once(recipes, {.problem = generator::checked(sized(form, size, dealer.random()))});
  }
}

void add_texts(Recipes& recipes, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    for (const Problem& problem : generator::parse_problems(text)) add_once(recipes, {.problem = problem});
  }
}

void add_every_order(Recipes& recipes) {
  Dealer dealer("orders");
  Index turn = 0;
  for (Index size = 1; size <= 128; ++size)
    add_choices(recipes, dealer, size, size <= 32 ? 7 : size <= 65 ? 3 : 1, turn);
  add_texts(recipes, {"inverse f64 n=2,3,4,8,12,16,24,32,48,64", "posv f64 n=2,3,4,8,12,16,24,32,48,64",
                      "gels f64 m=16,32,64 n=4,8,16", "gels f64 m=8 n=4", "gesv f64 n=3,8,16 rcond"});
}

}  // namespace

const std::vector<Problem>& family_forms() {
  // The host takes every other one of these off chip.
  static const std::vector<Problem> forms{
      {.operation = Operation::inverse, .rcond = true},
      {.operation = Operation::inverse},
      {.operation = Operation::getri},
      {.operation = Operation::getri, .pivoting = Pivoting::none},
      {.operation = Operation::det, .logarithm = true},
      {.operation = Operation::det},
      {.operation = Operation::posv},
      {.operation = Operation::potrs},
      {.operation = Operation::potrf},
      {.operation = Operation::posv, .keep_factors = true},
      {.operation = Operation::gels},
      {.operation = Operation::geqrf},
      {.operation = Operation::gels, .keep_factors = true},
      {.operation = Operation::gesv, .keep_factors = true, .rcond = true},
      {.operation = Operation::gesv, .rcond = true},
      {.operation = Operation::getrf, .rcond = true},
      {.operation = Operation::getrf, .pivoting = Pivoting::none},
      {.operation = Operation::gesv, .pivoting = Pivoting::none},
      {.operation = Operation::getrs, .pivoting = Pivoting::none},
      {.operation = Operation::inverse, .pivoting = Pivoting::none},
      {.operation = Operation::gesv, .keep_factors = true, .pivoting = Pivoting::none, .rcond = true},
      {.operation = Operation::gesv, .equilibrate = true},
      {.operation = Operation::gesv, .rcond = true, .equilibrate = true}};
  return forms;
}

const Recipes& family_kernels() {
  static const Recipes all = [] {
    Recipes recipes;
    add_candidates(recipes);
    add_blocks_off_chip(recipes);
    if (on_gpu()) add_every_order(recipes);
    return recipes;
  }();
  return all;
}

Recipes family_kernels(const std::function<bool(const Problem&)>& wanted) {
  return where(family_kernels(), wanted);
}

Recipes large_family_kernels() {
  Recipes recipes;
  if (!on_gpu()) {
    add_texts(recipes, {"posv f64 n=70", "gels f32 m=140 n=9"});
    return recipes;
  }
  Dealer dealer("large");
  Index turn = 0;
  for (const Index size : {129, 171, 256, 333, 511, 512}) add_choices(recipes, dealer, size, 4, turn);
  add_texts(recipes, {"inverse c128 n=128,512 rcond", "getri c128 n=128,512", "det c128 n=128,512 logarithm",
                      "posv c128 n=128,512", "gels c128 n=128,512", "gels f64 m=512 n=1,32",
                      "gesv f64 n=200 nrhs=70 rcond equilibrate=false,true",
                      "posv f64 n=200 nrhs=70 a=shared", "gels f64 m=300 n=150 nrhs=70"});
  return recipes;
}

}  // namespace shoal::test
