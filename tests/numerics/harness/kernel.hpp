// Runs one test body over many kernels, on every core, as compiling them is most of the suite's cost.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

#include "emit/emit.hpp"
#include "matrix.hpp"
#include "method/config.hpp"
#include "problem/problem.hpp"
#include "random.hpp"
#include "target.hpp"

namespace shoal::test {

using generator::Operation;
using generator::Problem;

struct Recipe {
  Problem problem;
  std::optional<generator::Config> config = {};  // the chosen one unless given
  std::int64_t max_blocks = INT32_MAX;
  std::optional<generator::Source> source =
      {};  // instead of the one that the problem and `config` would emit

  friend bool operator==(const Recipe&, const Recipe&) = default;
};

using Recipes = std::vector<Recipe>;

struct Kernel {
  Problem problem;
  /// One plan on a GPU. The host has a second, which runs a block's threads last to first.
  std::vector<Plan> plans;
  Index systems_per_block = 0;
};

/// An engine for the back end under test, and the architecture that it chooses kernels for.
const Engine& engine();
/// As many as a Kernel has plans.
std::vector<Engine> engines(std::int64_t max_blocks = INT32_MAX);
generator::Target target();

/// The draws depend only on the test's name and the kernel. A body runs on any thread and uses `fail`, not
/// doctest's macros. The smallest faulty kernels are reported, each with its problem and configuration.
void for_each_kernel(Recipes recipes, const std::function<void(const Kernel&, Random&)>& body);

/// Ends the body for this kernel, and fails the test.
[[noreturn]] void fail(const std::string& fault);

}  // namespace shoal::test
