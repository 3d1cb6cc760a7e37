// The catalogue's kernels for the options that a family may have.
#include <algorithm>
#include <memory>
#include <numeric>

#include "catalogue.hpp"
#include "depth.hpp"
#include "header_call.hpp"
#include "scalars.hpp"
#include "system.hpp"

namespace shoal::test {

namespace {

using Orders = std::vector<std::int32_t>;

// Small orders come often enough to fill a block.
Orders repeated_and_shuffled(const Orders& distinct, Random& random) {
  Orders all;
  for (const std::int32_t order : distinct)
    all.insert(all.end(), order <= 4 ? 131 : order <= 12 ? 35 : order <= 32 ? 5 : 2, order);
  Orders orders;
  for (const Index k : random.permutation(std::ssize(all))) orders.push_back(all[k]);
  return orders;
}

// Orders past 32 share the kernel that they are padded to.
Orders any_orders(Index turn, Random& random) {
  const auto any = [&](Index least, Index most) {
    return static_cast<std::int32_t>(random.between(least, most));
  };
  Orders orders{any(1, turn % 2 == 0 ? 4 : 20), any(33, 39), 40};
  if (turn % 3 == 0) orders.push_back(0);
  if (turn >= 4) orders.insert(orders.end(), {any(5, 32), any(41, 70)});
  if (turn >= 4 && on_gpu()) orders.push_back(any(71, 200));
  return orders;
}

// Operands that have the same offsets have the same layout.
Problem laid_out_for(Problem problem, const Orders& orders, Random& random) {
  using Kind = Layout::Kind;
  const generator::Signature signature = signature_of(problem);
  for (const generator::Shape& shape : signature.operands) {
    if (shape.field == nullptr) continue;
    const auto first = std::ranges::find(signature.operands, shape.places, &generator::Shape::places);
    std::optional<Index> ld;
    if (random.below(4) == 0) ld = std::ranges::max(orders);
    problem.set(
        *shape.field,
        &*first != &shape
            ? problem[*first->field]
            : generator::with_ld(random.pick({Kind::column_major, Kind::row_major, Kind::pointers}), ld));
  }
  return problem;
}

Recipe mixed_recipe(const Problem& problem, const Orders& distinct, Random& random) {
  return {.problem = problem,
          .max_blocks = random.coin() ? 1 : INT32_MAX,
          .mixture = std::make_shared<Mixture>(problem, repeated_and_shuffled(distinct, random), random)};
}

System any_of_order(const Problem& problem, Random& random) {
  if (problem.n() == 0) return {.kind = "empty", .a = {}};
  const Index kind = random.below(6);
  if (kind == 0) return with_zero_column(problem, random);
  return kind == 1 && !problem[field::shifted] ? not_finite(problem, random) : dense(problem, random);
}

}  // namespace

const Recipes& formed_kernels() {
  static const Recipes all = [] {
    Recipes recipes;
    if (!offers(family(), field::shifted) && !offers(family(), field::masked) &&
        !offers(family(), field::assembly))
      return recipes;
    Dealer dealer(family(), "formed");
    Random& random = dealer.random();
    // Automatic stands for a block that cannot hold its matrix.
    Deck<Algorithm> ways({Algorithm::unrolled, Algorithm::registers, Algorithm::block, Algorithm::automatic,
                          Algorithm::unrolled, Algorithm::registers, Algorithm::block});
    const Index turns = std::clamp<Index>(dealer.forms(), 8, 12);
    for (Index turn = 0; turn < rounds() * turns; ++turn) {
      const Algorithm way = ways.deal(random);
      const bool off_chip = way == Algorithm::automatic;
      std::optional<Problem> sized = dealer.sized_for(off_chip ? Algorithm::block : way,
                                                      dealer.form_with_options(), largest_size(turn / turns));
      if (!sized || (off_chip && !has_blockings(*sized))) continue;
      const Problem problem = dealer.laid_out(off_chip ? with_order(*sized, random.between(17, 21)) : *sized);
      recipes.push_back({.problem = problem,
                         .config = off_chip ? any_blocking(problem, true, random)
                                            : random.pick(generator::candidates(problem, target()))});
    }
    // These serve few of the forms.
    for (const Algorithm way : {Algorithm::huard, Algorithm::left_looking}) {
      Index wanted = by_depth({1, 3, 6, 12});
      for (Index turn = 0; turn < 2000 && wanted > 0; ++turn) {
        const std::optional<Problem> sized = dealer.sized_for(way, dealer.form_with_options(), 44);
        if (!sized || !runs_on(target(), way)) continue;
        recipes.push_back({.problem = dealer.laid_out(*sized)});
        --wanted;
      }
    }
    return recipes;
  }();
  return all;
}

Recipes mixed_kernels() {
  Recipes recipes;
  Dealer dealer(family(), "mixed");
  Random& random = dealer.random();
  const Index wanted = by_depth({4, 4, dealer.forms(), 2 * dealer.forms()});
  while (std::ssize(recipes) < wanted) {
    Problem problem = with_order(dealer.form(), 0);
    if (!offers(problem, field::mixed) || !valid(problem.set(field::mixed, true))) continue;
    const Index turn = std::ssize(recipes);
    const Orders orders = any_orders(turn, random);
    if (turn == 0 && slow() && on_gpu()) {
      Orders every(65);
      std::iota(every.begin(), every.end(), 0);
      every.insert(every.end(), {89, 125, 130});
      recipes.push_back(mixed_recipe(problem, every, random));
    }
    if (problem.has(field::nrhs)) problem.set(field::nrhs, random.pick<Index>({1, 2, 7}));
    if (offers(problem, field::shifted)) problem.set(field::shifted, turn % 3 == 0);
    if (offers(problem, field::masked)) problem.set(field::masked, turn % 4 == 0);
    recipes.push_back(
        mixed_recipe(generator::checked(laid_out_for(problem, orders, random)), orders, random));
  }
  return recipes;
}

Recipes header_kernels() {
  Recipes recipes;
  Dealer dealer(family(), "headers");
  for (Index turn = 0; turn < by_depth({3, 4, 4 + dealer.forms(), 4 + 4 * dealer.forms()}); ++turn) {
    const Algorithm algorithm =
        (turn + turn / dealer.forms()) % 2 == 0 ? Algorithm::registers : Algorithm::unrolled;
    if (const auto problem = dealer.sized_for(algorithm, dealer.form(), 32))
      recipes.push_back(calling_header(*problem));
  }
  return recipes;
}

Batch any_batch(const Kernel& kernel, Index count, Random& random) {
  const Problem& problem = kernel.problem;
  const auto mixed = [&](Index k) {
    return any_of_order(of_order(problem, kernel.mixture->orders[k]), random);
  };
  Batch batch = kernel.mixture ? batch_of(std::ssize(kernel.mixture->orders), mixed)
                               : sample_batch(problem, count, random);
  // The first block is whole.
  for (Index k = kernel.systems_per_block; problem[field::masked] && k < std::ssize(batch); ++k)
    batch[k].given["mask"] = Matrix(1, 1, k + 1 == std::ssize(batch) || random.coin() ? 0 : 1);
  return with_any_scalars(problem, std::move(batch), random);
}

}  // namespace shoal::test
