#include "catalogue.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <utility>

#include "block/blocking.hpp"
#include "device.hpp"
#include "tuning/decide.hpp"

namespace shoal::test {

namespace {

using Kind = Layout::Kind;

constexpr std::array types{Type::f32, Type::f64, Type::c64, Type::c128};
constexpr std::array algorithms{Algorithm::cramer, Algorithm::unrolled, Algorithm::registers};
constexpr Index lanes_limit = 32;
constexpr std::array own_kinds{Kind::column_major, Kind::row_major, Kind::interleaved, Kind::pointers};
constexpr std::array all_kinds{Kind::column_major, Kind::row_major, Kind::interleaved, Kind::pointers,
                               Kind::shared};

template <class Choices>
auto in_turn(const Choices& choices, Index turn) {
  return choices[turn % std::ssize(choices)];
}

void add(Recipes& recipes, const Problem& problem, const std::optional<generator::Config>& config = {}) {
  const Recipe recipe{.problem = generator::checked(problem), .config = config};
  if (std::ranges::find(recipes, recipe) == recipes.end()) recipes.push_back(recipe);
}

Index combinations() { return std::ssize(types) * std::ssize(operations()); }

// Type and operation both change at each turn, and any combinations() turns in a row meet every pair.
Problem combination(Index turn, Index n) {
  Problem problem = in_turn(operations(), turn + turn % combinations() / 12);
  problem.type = in_turn(types, turn);
  problem.n = n;
  return problem;
}

// The first combination from `turn` on that is wanted.
Problem next_combination(Index& turn, Index n, const std::function<bool(const Problem&)>& wanted) {
  while (!wanted(combination(turn, n))) ++turn;
  return combination(turn++, n);
}

// A real adjoint is a transpose, so the orders take turns with the two.
bool repeats_another(const Problem& problem) {
  return !generator::is_complex(problem.type) &&
         problem.op == (problem.n % 2 == 0 ? Op::transpose : Op::adjoint);
}

// Where the planner would take the same configuration unasked, one kernel tests both.
Problem forced_unless_chosen(const Problem& problem, Algorithm algorithm) {
  Problem forced = problem;
  forced.algorithm = algorithm;
  const auto config = [](const Problem& p) {
    return generator::decide(generator::checked(p), target()).config;
  };
  return config(forced) == config(problem) ? problem : forced;
}

// An x of b's kind gets b's layout, so that the kernel can also solve in place.
Problem laid_out(Problem problem, Kind a, Kind b, Kind x, Random& random) {
  problem.a = any_layout(a, problem.n, problem.n, random);
  if (problem.solves()) {
    problem.b = any_layout(b, problem.n, problem.nrhs, random);
    problem.x = x == b ? problem.b : any_layout(x, problem.n, problem.nrhs, random);
  }
  return problem;
}

Problem with_any_algorithm(Problem problem, Random& random) {
  std::vector<Algorithm> choices{Algorithm::automatic};
  std::ranges::copy_if(algorithms, std::back_inserter(choices),
                       [&](Algorithm algorithm) { return takes(algorithm, problem); });
  problem.algorithm = random.pick(choices);
  return problem;
}

// The worked cases have order 3, so that order gets each layout in each algorithm and type.
void add_layouts_of_order_three(Recipes& recipes, Random& random) {
  Index turn = 0;
  for (const Algorithm algorithm : algorithms) {
    for (const Kind kind : all_kinds) {
      for (Index sample = 0; sample < (on_gpu() ? 4 : 2); ++sample) {
        const Type type = in_turn(types, std::ssize(recipes));
        Problem problem = next_combination(turn, 3, [&](const Problem& p) {
          return p.type == type && takes(algorithm, p) && !(kind == Kind::shared && p.writes_factors());
        });
        problem.algorithm = algorithm;
        const Kind vectors = kind == Kind::shared ? Kind::column_major : kind;
        add(recipes, laid_out(problem, kind, vectors, vectors, random));
      }
    }
  }
}

void add_layouts_of_other_orders(Recipes& recipes, Random& random) {
  Index turn = 0;
  for (const Index n : {2, 4, 8, 19}) {
    for (const Kind kind : own_kinds) {
      for (Index sample = 0; sample < (on_gpu() ? 5 : 2); ++sample) {
        add(recipes, laid_out(with_any_algorithm(combination(turn++, n), random), kind, kind, kind, random));
      }
      turn += on_gpu() ? 0 : 3;
    }
  }
}

void add_mixed_layouts(Recipes& recipes, Random& random) {
  Index turn = 0;
  for (const Kind a : all_kinds) {
    for (const Kind b : all_kinds) {
      for (Index sample = 0; sample < (on_gpu() ? 4 : 1); ++sample) {
        const auto n = random.pick<Index>({1, 2, 3, 4, 5, 6, 7, 9, 12, 16, on_gpu() ? 32 : 17});
        Problem problem = next_combination(turn, n, [&](const Problem& p) {
          return p.solves() && !(a == Kind::shared && p.writes_factors());
        });
        problem.nrhs = random.pick<Index>({1, 2, 3, 7});
        const Kind x = in_turn(own_kinds, std::ssize(recipes));
        add(recipes, laid_out(with_any_algorithm(problem, random), a, b, x, random));
      }
    }
  }
}

// Teams that leave some lanes of a warp spare, which only tuning chooses.
void add_uneven_teams(Recipes& recipes, Random& random) {
  Index turn = 0;
  for (const Index n : {9, 12, 14, 17, 19, 27}) {
    for (Index sample = 0; sample < (on_gpu() ? 6 : 2); ++sample) {
      Problem problem = next_combination(turn, n, [](const Problem& p) {
        return p.factors() && !p.writes_factors() && (p.n < 27 || p.type != Type::c128);
      });
      problem.nrhs = n > 17 ? 1 : random.pick<Index>({1, 1, 2});
      const Kind a = in_turn(own_kinds, random.below(4));
      const Kind b = in_turn(own_kinds, random.below(4));
      problem = generator::checked(laid_out(problem, a, b, b, random));
      std::vector<generator::Config> configs = generator::candidates(problem, target());
      std::erase_if(configs,
                    [](const auto& config) { return config.lanes % 32 == 0 || 32 % config.lanes == 0; });
      if (!configs.empty()) add(recipes, problem, random.pick(configs));
    }
  }
}

// On a GPU every order to 130 gets every operation and every type, and every pair within four orders.
void add_orders_past_the_lanes(Recipes& recipes) {
  Index turn = 0;
  for (Index n = lanes_limit + 1; n <= (on_gpu() ? 130 : lanes_limit + 3); ++n) {
    for (Index sample = 0; sample < (on_gpu() ? 6 : 2); ++sample) {
      Problem problem = in_turn(operations(), turn++);
      problem.type = in_turn(types, sample + n);
      problem.n = n;
      add(recipes, problem);
    }
  }
  add(recipes, {.operation = Operation::getrs, .n = 70, .nrhs = 2});
}

// Strips, narrow panels and several warps at orders too small to need them, where they are quick to check.
generator::Config any_blocking(const Problem& problem, Random& random) {
  generator::Config config = generator::choose_blocking(problem, target()).config;
  generator::Blocking& blocking = config.blocking;
  const int n = static_cast<int>(problem.n);
  blocking.rank = random.pick({4, 8, 8, 8});
  blocking.tensor_cores = blocking.tensor_cores && blocking.rank == 8;
  blocking.blocks = 1;
  int warps = random.pick({1, 2});
  if (problem.factors()) {
    const int strip = blocking.rank * random.pick({1, 2, 3});
    if (strip < n && random.below(3) != 0) blocking.strip = strip;
    blocking.slots = n > 32 ? random.pick({1, 1, 2}) : 1;
    blocking.look_ahead = n <= 32 * blocking.slots && random.coin();
    warps += (n - 1) / (32 * blocking.slots) + (blocking.look_ahead ? 1 : 0);
  } else if (random.coin()) {
    blocking.strip = 0;
  }
  config.lanes = config.threads = 32 * warps;
  return config;
}

}  // namespace

const std::vector<Problem>& operations() {
  static const std::vector<Problem> all{{.operation = Operation::gesv},
                                        {.operation = Operation::getrs},
                                        {.operation = Operation::gesv, .keep_factors = true},
                                        {.operation = Operation::getrs, .op = Op::transpose},
                                        {.operation = Operation::getrf},
                                        {.operation = Operation::getrs, .op = Op::adjoint}};
  return all;
}

bool takes(Algorithm algorithm, const Problem& problem) {
  return problem.n <= generator::order_limit(algorithm, problem);
}

Layout any_layout(Kind kind, Index rows, Index columns, Random& random) {
  std::optional<Index> ld;
  if (random.coin()) ld = (kind == Kind::row_major ? columns : rows) + random.pick<Index>({1, 2, 5});
  return generator::with_ld(kind, ld);
}

bool shares_an_operand(const Problem& problem) {
  return problem.a.kind() == Kind::shared || problem.b.kind() == Kind::shared;
}

Recipes of_every_order() {
  Recipes recipes;
  Index start = 0;
  for (Index n = 1; n <= lanes_limit; ++n) {
    for (const Algorithm algorithm : algorithms) {
      const Index sample = n == 2 || n == 3 ? 8 : n <= 16 ? 3 : 2;
      Index wanted = on_gpu() || algorithm == Algorithm::cramer ? combinations() : sample;
      for (Index turn = start; turn < start + combinations() && wanted > 0; ++turn) {
        const Problem problem = combination(turn, n);
        if (!takes(algorithm, problem) || repeats_another(problem)) continue;
        const Problem asked = forced_unless_chosen(problem, algorithm);
        // Past order 3, an algorithm that must be forced gets half of the operations in each type.
        if (n > 3 && asked.algorithm != Algorithm::automatic && (turn - start) / 4 % 2 == 1) continue;
        add(recipes, asked);
        --wanted;
      }
    }
    start += 5;
  }
  add_orders_past_the_lanes(recipes);
  return recipes;
}

Recipes of_every_blocking() {
  Random random("blockings");
  Recipes recipes;
  for (Index turn = 0; turn < (on_gpu() ? 6 : 1) * combinations() + 8; ++turn) {
    Problem problem =
        combination(turn, random.pick<Index>({1, 3, 8, 9, 13, 16, 19, 26, 35, on_gpu() ? 70 : 17}));
    // The tensor cores serve only double precision.
    if (turn % 4 == 0 && turn >= combinations()) problem.type = Type::f64;
    problem.algorithm = Algorithm::block;
    if (problem.solves()) problem.nrhs = random.pick<Index>({1, 1, 3, 5, 37});
    const Kind a = in_turn(all_kinds, random.below(problem.writes_factors() ? 4 : 5));
    const Kind b = in_turn(all_kinds, turn);
    const Kind x = b != Kind::shared && random.coin() ? b : in_turn(own_kinds, random.below(4));
    problem = generator::checked(laid_out(problem, a, b, x, random));
    add(recipes, problem, any_blocking(problem, random));
  }
  return recipes;
}

Recipes of_large_orders() {
  Recipes recipes;
  if (!on_gpu()) {
    add(recipes, {.n = 130});
    add(recipes, {.n = 171});
    return recipes;
  }
  Index turn = 0;
  for (const Index n : {144, 165, 171, 192, 237, 256, 333, 384, 511, 512}) {
    add(recipes, {.n = n});
    for (Index sample = 0; sample < 5; ++sample) add(recipes, combination(turn++, n));
  }
  for (const Type type : types) add(recipes, {.type = type, .n = generator::max_order});
  add(recipes, {.n = 200, .nrhs = 70});
  add(recipes, {.n = 200, .a = Layout::shared()});
  return recipes;
}

Recipes of_every_layout() {
  Random random("layouts");
  Recipes recipes;
  add_layouts_of_order_three(recipes, random);
  add_layouts_of_other_orders(recipes, random);
  add_mixed_layouts(recipes, random);
  add_uneven_teams(recipes, random);
  for (const Recipe& recipe : of_every_blocking()) recipes.push_back(recipe);
  return recipes;
}

Recipes of_several_counts() {
  Random random("counts");
  Recipes recipes;
  Index turn = 0;
  const auto add_one = [&](Algorithm algorithm, Index n, Index nrhs) {
    Problem problem =
        next_combination(turn, n, [&](const Problem& p) { return p.solves() && takes(algorithm, p); });
    problem.nrhs = nrhs;
    problem.algorithm = algorithm;
    const Kind kind = in_turn(own_kinds, random.below(4));
    add(recipes, laid_out(problem, Kind::column_major, kind, kind, random));
  };
  for (const Index nrhs : {2, 3, 4, 5, 9, 15, 37}) {
    for (const Algorithm algorithm : algorithms) add_one(algorithm, 3, nrhs);
    for (Index sample = 0; sample < (on_gpu() ? 4 : 2); ++sample) {
      add_one(Algorithm::automatic, random.between(4, on_gpu() ? lanes_limit : 18), nrhs);
    }
  }
  return recipes;
}

Recipes of_every_kind() {
  static const Recipes all = [] {
    Recipes recipes = of_every_order();
    for (const Recipe& recipe : of_every_layout()) add(recipes, recipe.problem, recipe.config);
    for (const Recipe& recipe : of_several_counts()) add(recipes, recipe.problem);
    return where(std::move(recipes), std::not_fn(shares_an_operand));
  }();
  return all;
}

Recipes where(Recipes recipes, const std::function<bool(const Problem&)>& wanted) {
  std::erase_if(recipes, [&](const Recipe& recipe) { return !wanted(recipe.problem); });
  return recipes;
}

Recipes of_order(Index n) {
  return where(of_every_kind(), [n](const Problem& problem) { return problem.n == n; });
}

Problem any_problem(Random& random) {
  // Small orders have the most algorithms and configurations to draw from.
  const Index n = random.between(1, random.coin() ? 8 : on_gpu() ? 72 : 36);
  Problem problem = combination(random.below(combinations()), n);
  if (problem.solves() && random.coin()) problem.nrhs = random.between(2, 12);
  const Kind a = in_turn(all_kinds, random.below(problem.writes_factors() ? 4 : 5));
  const Kind b = in_turn(all_kinds, random.below(5));
  const Kind x = b != Kind::shared && random.coin() ? b : in_turn(own_kinds, random.below(4));
  return generator::checked(laid_out(with_any_algorithm(problem, random), a, b, x, random));
}

}  // namespace shoal::test
