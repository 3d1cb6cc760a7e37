// Runs one test body over many kernels, on every core, as compiling them is most of the suite's cost.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

#include "emit/emit.hpp"
#include "method/config.hpp"
#include "mixture.hpp"
#include "target.hpp"
#include "terms.hpp"

namespace shoal::test {

struct Recipe {
  Problem problem;
  std::optional<generator::Config> config = {};  // the chosen one unless given
  std::int64_t max_blocks = INT32_MAX;
  std::optional<generator::Source> source = {};  // instead of what the problem and `config` would emit
  std::shared_ptr<const Mixture> mixture = {};

  friend bool operator==(const Recipe&, const Recipe&) = default;
};

using Recipes = std::vector<Recipe>;
using Wanted = std::function<bool(const Problem&)>;

/// Some algorithms need tensor cores. recipes_of leaves out those that the device lacks.
bool runs_on(const generator::Target& card, Algorithm algorithm);

Recipes recipes_of(const Texts& texts);
Recipes where(Recipes recipes, const Wanted& wanted);
/// With a batch cut into launches of so many blocks.
Recipes in_grids_of(std::int64_t max_blocks, Recipes recipes);
generator::Config config_of(const Recipe& recipe);

/// So many of the items, evenly spread, or all of them.
template <class Item>
std::vector<Item> spread(const std::vector<Item>& items, Index count) {
  if (count >= std::ssize(items)) return items;
  std::vector<Item> some;
  some.reserve(count);
  for (Index i = 0; i < count; ++i) some.push_back(items[(2 * i + 1) * std::ssize(items) / (2 * count)]);
  return some;
}

struct Kernel {
  Problem problem;
  /// One plan on a GPU. The host has a second, which runs a block's threads last to first.
  std::vector<Plan> plans;
  Index systems_per_block = 1;
  std::shared_ptr<const Mixture> mixture = {};
};

/// An engine for the back end under test, and the architecture that it chooses kernels for.
const Engine& engine();
generator::Target target();

/// Whether SHOAL_TEST_OPERATIONS, a list such as "getrs,getri", is unset or has the problem's operation.
/// Throws if it has a name that no operation has.
bool is_asked_for(const Problem& problem);

/// The draws depend only on the test's name and the kernel. A body runs on any thread and uses `fail`, not
/// doctest's macros. The smallest faulty kernels are reported, each with its problem and configuration.
void for_each_kernel(Recipes recipes, const std::function<void(const Kernel&, Random&)>& body);

/// Ends the body for this kernel, and fails the test.
[[noreturn]] void fail(const std::string& fault);
void require(bool holds, const std::string& fault);

}  // namespace shoal::test
