#include "kernel.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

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

std::string describe(const Recipe& recipe) {
  const std::string text = generator::abbreviated(to_text(recipe.problem));
  return recipe.mixture ? text : text + " [" + to_text(config_of(recipe)) + "]";
}

// Test processes that share a cache wait for each other's compilation of a kernel, rather than repeat it.
// Each kernel has a byte of one file to lock. If that cannot be opened, they only lose time.
class Compiling {
 public:
  explicit Compiling(const Recipe& recipe) {
    const char* cache = std::getenv("SHOAL_CACHE_DIR");
    if (cache == nullptr || *cache == '\0') return;
    file_ = open((std::string(cache) + ".lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_start = static_cast<off_t>(std::hash<std::string>{}(describe(recipe)) >> 24U);
    range.l_len = 1;
    if (file_ >= 0) fcntl(file_, F_OFD_SETLKW, &range);
  }
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;
  ~Compiling() {
    if (file_ >= 0) close(file_);
  }

 private:
  int file_ = -1;
};

Plan plan_of(const Recipe& recipe, bool reverse_threads) {
  const Engine& planner = engine_with({.max_blocks = recipe.max_blocks, .reverse_threads = reverse_threads});
  if (recipe.mixture) return EngineAccess::plan(planner, recipe.problem, recipe.mixture->lists());
  if (!recipe.config) return EngineAccess::plan(planner, recipe.problem);
  if (!recipe.source) return EngineAccess::plan(planner, recipe.problem, *recipe.config);
  return EngineAccess::plan(planner, recipe.problem, *recipe.config, *recipe.source);
}

Kernel planned(const Recipe& recipe) {
  const Compiling lock(recipe);
  Kernel kernel{.problem = recipe.problem, .plans = {plan_of(recipe, false)}, .mixture = recipe.mixture};
  if (!on_gpu()) kernel.plans.push_back(plan_of(recipe, true));
  if (!recipe.mixture) kernel.systems_per_block = mapping_of(config_of(recipe)).systems;
  return kernel;
}

void report(const std::vector<std::string>& faults) {
  constexpr int most_shown = 4;
  int faulty_kernels = 0;
  for (const std::string& fault : faults) {
    if (fault.empty() || ++faulty_kernels <= most_shown) CHECK_MESSAGE(fault.empty(), fault);
  }
  CHECK(faulty_kernels == 0);
}

// SHOAL_TEST_SHARD=I/N leaves this process every Nth kernel. The count runs on from test to test, so that the
// first shards do not get the remainder of each.
std::function<bool(std::size_t)> own_turns(std::size_t turns) {
  static std::size_t dealt = 0;
  const std::size_t first = std::exchange(dealt, dealt + turns);
  const char* shard = std::getenv("SHOAL_TEST_SHARD");
  const std::vector<std::string_view> parts = generator::split(shard != nullptr ? shard : "0/1", "/");
  const std::int64_t own = parts.size() == 2 ? generator::to_integer(parts[0]).value_or(-1) : -1;
  const std::int64_t count = own < 0 ? 0 : generator::to_integer(parts[1]).value_or(0);
  if (own < 0 || own >= count) fail("SHOAL_TEST_SHARD must be I/N, with I from 0 to N - 1");
  return [=](std::size_t turn) { return static_cast<std::int64_t>(first + turn) % count == own; };
}

}  // namespace

bool runs_on(const generator::Target& card, Algorithm algorithm) {
  return card.sm >= 80 || (algorithm != Algorithm::huard && algorithm != Algorithm::left_looking);
}

Recipes recipes_of(const Texts& texts) {
  Recipes recipes;
  for (const Problem& problem : problems_of(texts)) {
    if (runs_on(target(), problem[field::algorithm])) recipes.push_back({.problem = problem});
  }
  return recipes;
}

Recipes where(Recipes recipes, const Wanted& wanted) {
  std::erase_if(recipes, [&](const Recipe& recipe) { return !wanted(recipe.problem); });
  return recipes;
}

Recipes in_grids_of(std::int64_t max_blocks, Recipes recipes) {
  for (Recipe& recipe : recipes) recipe.max_blocks = max_blocks;
  return recipes;
}

generator::Config config_of(const Recipe& recipe) {
  return recipe.config ? *recipe.config : generator::decide(recipe.problem, target()).config;
}

bool is_asked_for(const Problem& problem) {
  const char* list = std::getenv("SHOAL_TEST_OPERATIONS");
  if (list == nullptr) return true;
  std::vector<const generator::Operation*> asked;
  for (const std::string_view name : generator::split(list, ",")) {
    if (asked.emplace_back(generator::find_operation(name)) == nullptr)
      fail("SHOAL_TEST_OPERATIONS has '" + std::string(name) + "', which is not an operation");
  }
  if (asked.empty()) fail("SHOAL_TEST_OPERATIONS names no operation");
  return std::ranges::count(asked, &problem.operation()) > 0;
}

const Engine& engine() { return engine_with({}); }

generator::Target target() { return EngineAccess::target(engine()); }

void for_each_kernel(Recipes recipes, const std::function<void(const Kernel&, Random&)>& body) {
  REQUIRE_FALSE(recipes.empty());
  recipes = where(std::move(recipes), is_asked_for);
  std::ranges::stable_sort(recipes, {}, [](const Recipe& recipe) { return recipe.problem.n(); });
  const auto is_own_turn = own_turns(recipes.size());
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
    try {
      Random random(test_name + to_text(recipes[i].problem));
      const Kernel kernel = planned(recipes[i]);
      std::unique_lock alone(running, std::defer_lock);
      if (one_at_a_time) alone.lock();
      body(kernel, random);
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      if (ours != nullptr && ours->kind() == Error::Kind::device && device_failed.exchange(true)) return;
      faults[i] = describe(recipes[i]) + (recipes[i].max_blocks != INT32_MAX ? " in small grids: " : ": ") +
                  error.what();
    }
  });
  report(faults);
}

void fail(const std::string& fault) { throw std::runtime_error(fault); }

void require(bool holds, const std::string& fault) {
  if (!holds) fail(fault);
}

}  // namespace shoal::test
