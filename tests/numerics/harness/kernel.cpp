#include "kernel.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "device.hpp"
#include "parallel.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"
#include "tuning/decide.hpp"
#include "words.hpp"

namespace shoal::test {

namespace {

using detail::EngineAccess;

// Engines last for the whole run, so that a kernel is loaded once however many tests use it.
const Engine& engine_with(detail::Hooks hooks) {
  static std::mutex mutex;
  static std::map<std::pair<std::int64_t, bool>, Engine> engines;
  const std::scoped_lock lock(mutex);
  const std::pair key(hooks.max_blocks, hooks.reverse_threads);
  if (!engines.contains(key)) engines.emplace(key, EngineAccess::make({.device = device()}, hooks));
  return engines.at(key);
}

generator::Config config_of(const Recipe& recipe) {
  return recipe.config ? *recipe.config : generator::decide(recipe.problem, target()).config;
}

Kernel planned(const Recipe& recipe) {
  Kernel kernel{.problem = recipe.problem, .plans = {}};
  for (const Engine& planner : engines(recipe.max_blocks)) {
    kernel.plans.push_back(recipe.source
                               ? EngineAccess::plan(planner, recipe.problem, *recipe.config, *recipe.source)
                           : recipe.config ? EngineAccess::plan(planner, recipe.problem, *recipe.config)
                                           : EngineAccess::plan(planner, recipe.problem));
  }
  kernel.systems_per_block = config_of(recipe).systems_per_block();
  return kernel;
}

std::string describe(const Recipe& recipe) {
  std::string text =
      generator::abbreviated(to_text(recipe.problem)) + " [" + to_text(config_of(recipe)) + "]";
  if (recipe.max_blocks != INT32_MAX) text += " max_blocks=" + std::to_string(recipe.max_blocks);
  return text;
}

void report(const std::vector<std::string>& faults) {
  constexpr int most_shown = 4;
  int faulty_kernels = 0;
  for (const std::string& fault : faults) {
    if (fault.empty() || ++faulty_kernels <= most_shown) CHECK_MESSAGE(fault.empty(), fault);
  }
  CHECK(faulty_kernels == 0);
}

// SHOAL_TEST_SHARD=I/N leaves this process every Nth kernel.
bool is_own_turn(std::size_t turn) {
  const char* shard = std::getenv("SHOAL_TEST_SHARD");
  if (shard == nullptr) return true;
  const std::vector<std::string_view> parts = generator::split(shard, "/");
  return static_cast<std::int64_t>(turn) % generator::to_integer(parts.at(1)).value() ==
         generator::to_integer(parts[0]).value();
}

// SHOAL_TEST_OPERATIONS=getrs,getri leaves out the kernels of all others.
bool is_wanted(const Problem& problem) {
  const char* wanted = std::getenv("SHOAL_TEST_OPERATIONS");
  return wanted == nullptr ||
         std::ranges::count(generator::split(wanted, ","), generator::name(problem.operation)) > 0;
}

}  // namespace

const Engine& engine() { return engine_with({}); }

std::vector<Engine> engines(std::int64_t max_blocks) {
  std::vector<Engine> found{engine_with({.max_blocks = max_blocks})};
  if (!on_gpu()) found.push_back(engine_with({.max_blocks = max_blocks, .reverse_threads = true}));
  return found;
}

generator::Target target() { return EngineAccess::target(engine()); }

void for_each_kernel(Recipes recipes, const std::function<void(const Kernel&, Random&)>& body) {
  REQUIRE_FALSE(recipes.empty());
  std::ranges::stable_sort(recipes, {}, [](const Recipe& recipe) { return recipe.problem.n; });
  const std::string test_name = doctest::getContextOptions()->currentTest->m_name;
  // While one small buffer lives, the driver keeps the block that it cuts the others from.
  const Buffer<std::byte> anchor(engine(), 1);

  // The race checker of compute-sanitizer can hang when several threads launch at once.
  const bool one_at_a_time = std::getenv("SHOAL_TEST_ONE_AT_A_TIME") != nullptr;
  std::mutex running;

  std::vector<std::string> faults(recipes.size());
  // After a device's failure every later call fails too, and would hide the kernel at fault.
  std::atomic<bool> device_failed = false;
  detail::parallel_for(recipes.size(), detail::hardware_threads(), [&](std::size_t turn) {
    if (device_failed || !is_own_turn(turn)) return;
    // The largest first, so that no core is left with a slow compilation at the end.
    const std::size_t i = recipes.size() - 1 - turn;
    if (!is_wanted(recipes[i].problem)) return;
    try {
      Random random(test_name + to_text(recipes[i].problem));
      const Kernel kernel = planned(recipes[i]);
      std::unique_lock alone(running, std::defer_lock);
      if (one_at_a_time) alone.lock();
      body(kernel, random);
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      if (ours != nullptr && ours->kind() == Error::Kind::device && device_failed.exchange(true)) return;
      faults[i] = describe(recipes[i]) + ": " + error.what();
    }
  });
  report(faults);
}

void fail(const std::string& fault) { throw std::runtime_error(fault); }

}  // namespace shoal::test
