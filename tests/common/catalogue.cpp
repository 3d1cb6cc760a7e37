#include "catalogue.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "block/in_block.hpp"
#include "depth.hpp"
#include "spectral/in_groups.hpp"

namespace shoal::test {

namespace {

using generator::BlockConfig;
using generator::Config;
using generator::Grouping;

const Grouping* grouping_of(const Config& config) {
  const auto* own = std::get_if<generator::OwnConfig>(&config);
  return own == nullptr ? nullptr : std::any_cast<Grouping>(&own->parameters);
}

// Grids of several warps, small groups, logs that fill up, short rings, and rows too long for the registers.
Config any_grouping(const Problem& problem, Grouping grouping, bool off_chip, Random& random) {
  const int n = static_cast<int>(problem.n());
  grouping.in_registers = !off_chip;
  grouping.reflections_on_chip = !off_chip && random.coin();
  if (off_chip || n <= 26) {
    grouping.down = random.pick({8, 16, 32});
    grouping.across = random.pick({2, 4});
  }
  grouping.near_columns = off_chip ? random.pick({0, 1}) : 0;
  grouping.stage = std::min(grouping.down, grouping.across) * random.pick({1, 2, 8});
  const int grid = grouping.down * grouping.across;
  grouping.threads = std::max(grid, random.pick({32, 64}));
  grouping.group = grouping.threads / grid * random.pick({1, 2});
  grouping.copies = random.pick({1, 2, 4});
  grouping.log_chunks = std::min(grouping.log_chunks, n * random.pick({1, 3, n}));
  grouping.ring_chunks = (n + 3) / 4 * 2 + random.pick({2, 9});
  grouping.registers = off_chip ? 80 : 255;
  return config_of(grouping);
}

void add(Recipes& recipes, const Recipe& recipe) {
  if (std::ranges::count(recipes, recipe) == 0) recipes.push_back(recipe);
}

std::set<Algorithm> every_algorithm() {
  std::set<Algorithm> all;
  for (const Problem& form : every_form(family())) {
    for (const Algorithm algorithm : algorithms_of(form)) {
      if (runs_on(target(), algorithm)) all.insert(algorithm);
    }
  }
  return all;
}

// A family with few forms takes them several times in a round, to meet every type and layout.
void add_candidates(Recipes& recipes) {
  const std::set<Algorithm> algorithms = every_algorithm();
  for (const Algorithm algorithm : algorithms) {
    Dealer dealer(family(), std::to_string(static_cast<int>(algorithm)));
    const Index turns = std::max<Index>(dealer.forms(), 16 / std::ssize(algorithms));
    for (Index turn = 0; turn < rounds() * turns; ++turn) {
      const std::optional<Problem> sized =
          dealer.sized_for(algorithm, dealer.form(), largest_size(turn / turns));
      if (!sized) continue;
      Recipe recipe{.problem = dealer.laid_out(*sized)};
      if (turn % 3 != 0)
        recipe.config = dealer.random().pick(generator::candidates(recipe.problem, target()));
      add(recipes, recipe);
    }
  }
}

void add_blockings(Recipes& recipes) {
  Dealer dealer(family(), "blockings");
  Random& random = dealer.random();
  const Index turns = std::max<Index>(4, 2 * dealer.forms() / 3);
  for (Index turn = 0; turn < (slow() ? 2 : 1) * rounds() * turns; ++turn) {
    Problem form = dealer.form();
    if (!has_blockings(form)) continue;
    // The tensor cores serve only double precision.
    if (turn % 5 == 0) form.set(Type::f64);
    const bool off_chip = turn < turns || turn % 2 == 0;
    const Index size = off_chip ? random.between(17, turn < turns ? 21 : 44)
                                : random.pick<Index>({1, 3, 8, 9, 13, 16, 26, 35, 70});
    const Problem problem = dealer.laid_out(dealer.sized(form.set(field::algorithm, Algorithm::block), size));
    add(recipes, {.problem = problem, .config = any_blocking(problem, off_chip, random)});
  }
}

void add_uneven_teams(Recipes& recipes) {
  Dealer dealer(family(), "uneven");
  Deck<Index> sizes({9, 12, 14, 17, 19, 27});
  Index wanted = 3 * rounds();
  for (Index turn = 0; turn < 4 * rounds() * dealer.forms() && wanted > 0; ++turn) {
    const Problem problem = dealer.laid_out(dealer.sized(dealer.form(), sizes.deal(dealer.random())));
    const std::vector<Config> configs = uneven_teams(problem);
    if (configs.empty()) continue;
    add(recipes, {.problem = problem, .config = dealer.random().pick(configs)});
    --wanted;
  }
}

// Packed, as the planner takes them.
void add_sizes(Recipes& recipes, const std::vector<Index>& sizes, Index each) {
  Dealer dealer(family(), "sizes");
  for (const Index size : sizes) {
    for (Index i = 0; i < each; ++i) {
      if (const auto problem = valid(dealer.sized(dealer.form(), size))) add(recipes, {.problem = *problem});
    }
  }
}

void add_listed(Recipes& recipes) {
  const Samples samples = reference_of(family()).samples();
  for (const Recipe& recipe : recipes_of(samples.corners)) add(recipes, recipe);
  for (const Recipe& recipe : high_corners()) add(recipes, recipe);
  Recipes ranges = recipes_of(samples.ranges);
  std::ranges::stable_sort(ranges, {}, [](const Recipe& recipe) { return recipe.problem.n(); });
  const Index all = std::ssize(ranges);
  for (const Recipe& recipe : spread(ranges, by_depth({2 + all / 100, 4 + all / 40, 4 + all / 8, all})))
    add(recipes, recipe);

  std::vector<Index> sizes(by_depth({1, 1, 35, 130}));
  std::iota(sizes.begin(), sizes.end(), 1);
  if (!slow() && on_gpu()) sizes.insert(sizes.end(), {16, 32, 33, 64, 65, 97, 128});
  add_sizes(recipes, sizes, by_depth({1, 1, 1, 1 + std::ssize(samples.forms) / 3}));
}

}  // namespace

Index rounds() { return by_depth({2, 2, 4, 12}); }

Index largest_size(Index round) { return round % 2 == 0 ? 36 : round < 4 ? 72 : 128; }

bool has_blockings(const Problem& problem) {
  return dynamic_cast<const generator::InBlock*>(
             generator::method_for(problem.operation(), Algorithm::block)) != nullptr;
}

Config any_blocking(const Problem& problem, bool off_chip, Random& random) {
  const Config usual = generator::choose(problem, target()).config;
  if (const Grouping* grouping = grouping_of(usual))
    return any_grouping(problem, *grouping, off_chip, random);
  const auto& method =
      dynamic_cast<const generator::InBlock&>(*generator::method_for(problem.operation(), Algorithm::block));
  BlockConfig config = std::get<BlockConfig>(usual);
  const int n = static_cast<int>(problem.n());
  config.panel_width = random.pick({4, 8, 8, 8});
  config.tensor_cores = config.tensor_cores && config.panel_width == 8;
  config.blocks = 1;
  if (method.needs(problem)->residence != generator::Residence::strips) {
    if (off_chip) config.strip = 0;
    config.threads = random.pick({32, 64, 128});
    config.look_ahead = config.look_ahead && config.threads > 32;
    return config;
  }
  const int strip = config.panel_width * random.pick({1, 2, n > 24 ? 3 : 2});
  if (off_chip && strip < n) config.strip = strip;
  config.slots = n > 32 ? random.pick({1, 1, 2}) : 1;
  config.look_ahead = n <= 32 * config.slots && random.coin();
  config.threads = 32 * (random.pick({1, 2}) + (n - 1) / (32 * config.slots) + (config.look_ahead ? 1 : 0));
  return config;
}

bool is_off_chip(const Recipe& recipe) {
  const Config config = config_of(recipe);
  if (const Grouping* grouping = grouping_of(config)) return !grouping->in_registers;
  const auto* block = std::get_if<BlockConfig>(&config);
  return block != nullptr && block->strip < recipe.problem.n();
}

std::vector<Config> uneven_teams(const Problem& problem) {
  std::vector<Config> configs = generator::candidates(problem, target());
  std::erase_if(configs, [](const Config& config) {
    const auto* team = std::get_if<generator::TeamConfig>(&config);
    return team == nullptr || 32 % team->lanes == 0;
  });
  return configs;
}

const Recipes& kernels() {
  static const Recipes all = [] {
    Recipes recipes;
    add_candidates(recipes);
    add_blockings(recipes);
    add_uneven_teams(recipes);
    add_listed(recipes);
    return recipes;
  }();
  return all;
}

Recipes kernels(const Wanted& wanted) { return where(kernels(), wanted); }

Recipes high_corners() {
  Recipes recipes = recipes_of(reference_of(family()).samples().high_corners);
  if (recipes.size() > 2 && !on_gpu() && !slow()) recipes.resize(2);
  return recipes;
}

Recipes large_kernels() {
  Recipes recipes = recipes_of(reference_of(family()).samples().large);
  recipes.resize(std::min(std::ssize(recipes), by_depth({1, 5, 3, std::ssize(recipes)})));
  if (slow() && on_gpu())
    add_sizes(recipes, {129, 144, 171, 192, 256, 333, 384, 511, 512}, 1 + Dealer(family(), "").forms() / 3);
  return recipes;
}

}  // namespace shoal::test
