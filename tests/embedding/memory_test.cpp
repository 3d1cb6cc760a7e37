// The device memory that plans take and give back, as the fake driver counts it.
#include <doctest/doctest.h>

#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>
#include <set>

#include "backend.hpp"
#include "errors.hpp"
#include "fake_driver.hpp"
#include "kernels/settings.hpp"
#include "parallel.hpp"
#include "two_kernels.hpp"

namespace shoal::test {
namespace {

constexpr std::int64_t granule = device::Workspace::granule_bytes;
constexpr std::int64_t mebibyte = 1 << 20;
constexpr int multiprocessors = 100;

bool rerun_on_a_wide_card() {
  return rerun_alone("SHOAL_WORKSPACE_CAP= FAKE_CUDA_MULTIPROCESSORS=" + std::to_string(multiprocessors) +
                     " " + with_fake_driver());
}

// The fake driver loads anything, so a kernel can ask for any slot without being compiled.
std::shared_ptr<const detail::Kernel> kernel_with_slot(std::int64_t bytes, std::int64_t cap) {
  return detail::make_cuda_backend({})->load({.name = {}, .workspace_bytes = bytes}, "")->with_workspace(cap);
}

// The slots of the latest launch lie apart, in allocations whose locks are clear and come before them.
void check_slots(const FakeDriver& fake, std::int64_t slot_bytes, int slots) {
  const device::Workspace& workspace = FakeDriver::launches.back().workspace;
  REQUIRE(workspace.slot_granules * granule >= slot_bytes);
  REQUIRE(std::ranges::max(workspace.ends) == slots);
  std::set<const std::string*> parts;
  for (int part = 0, before = 0; before < slots; before = workspace.ends[part++]) {
    const std::int64_t granules = (workspace.ends[part] - before) * workspace.slot_granules;
    std::size_t offset = 0;
    const std::string* locks =
        fake.find(workspace.data + workspace.starts[part], granules * granule, &offset);
    REQUIRE(locks != nullptr);
    REQUIRE(parts.insert(locks).second);
    REQUIRE(8 * static_cast<std::int64_t>(offset) >= granules);
    REQUIRE((*locks == std::string(offset, '\0')));
  }
}

struct OneSystem {
  explicit OneSystem(const Engine& engine) : numbers(engine, 1 << 16) {}

  [[nodiscard]] Arguments arguments(std::int64_t batch = 1) {
    return {.batch = batch, .a = numbers.data() + 1000, .b = numbers.data() + 500, .x = numbers.data()};
  }

  Buffer<double> numbers;
};

const Gesv too_large_for_the_chip{.n = 180};

TEST_CASE("the pool holds what the largest plan needs, up to the cap") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  constexpr std::int64_t cap = 640 * mebibyte;
  auto first = kernel_with_slot(mebibyte - 5, cap);
  CHECK(first->workspace_slots() == multiprocessors);
  CHECK(first->workspace_bytes() == multiprocessors * mebibyte);
  CHECK(fake.allocated() == multiprocessors * mebibyte + granule);

  auto smaller = kernel_with_slot(50 << 10, cap);
  CHECK(smaller->workspace_slots() == multiprocessors);
  CHECK(fake.allocated() == multiprocessors * mebibyte + granule);

  auto twice = kernel_with_slot(2 * mebibyte, cap);
  CHECK(twice->workspace_slots() == multiprocessors);
  CHECK(fake.allocated() == 2 * (multiprocessors * mebibyte + granule));

  auto huge = kernel_with_slot(64 * mebibyte, cap);
  CHECK(huge->workspace_slots() == 8);
  CHECK(fake.allocated() <= cap);

  twice = huge = nullptr;
  CHECK(fake.allocated() == multiprocessors * mebibyte + granule);
  first = smaller = nullptr;
  CHECK(fake.allocated() == 0);
}

TEST_CASE("in any order of plans the pool stays under the cap, and their slots lie in it") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    const std::int64_t cap = (round == 0 ? 40000 : 640) * mebibyte;
    std::vector<std::shared_ptr<const detail::Kernel>> kernels;
    std::int64_t bytes = 50 << 10;
    for (int step = 0; step < 40; ++step) {
      // Small rises cut the pool into the most parts.
      bytes = round % 2 == 1 && step < 39 ? bytes * 9 / 8
                                          : (50 << 10) + random() % (64 * mebibyte >> random() % 8);
      if (round % 3 == 2 && !kernels.empty() && random() % 2 == 0)
        kernels.erase(kernels.begin() + random() % kernels.size());
      const auto& kernel = kernels.emplace_back(kernel_with_slot(bytes, cap));
      kernel->launch(device::Arguments{}, {}, {});
      check_slots(fake, bytes, kernel->workspace_slots());
      REQUIRE(fake.allocated() <= cap);
      if (kernel->workspace_slots() < multiprocessors) REQUIRE(fake.allocated() > cap / 2);
    }
    kernels.clear();
    REQUIRE(fake.allocated() == 0);
  }
}

TEST_CASE("threads that take and drop workspaces keep to the cap") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  std::atomic<int> excesses = 0;
  detail::parallel_for(400, 4, [&](std::size_t turn) {
    const auto kernel = kernel_with_slot(static_cast<std::int64_t>(1 + turn % 9) * mebibyte, 640 * mebibyte);
    if (fake.allocated() > 640 * mebibyte) ++excesses;
  });
  CHECK(excesses == 0);
  CHECK(fake.allocated() == 0);
}

TEST_CASE("a cap with no room for one slot is an error that says how much is needed") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  check_error(Error::Kind::out_of_memory, {"at least 1081344 bytes", "cap is 1048576", "SHOAL_WORKSPACE_CAP"},
              [] { kernel_with_slot(mebibyte, mebibyte); });
  CHECK(kernel_with_slot(mebibyte, 1081344)->workspace_slots() == 1);
  const auto small = kernel_with_slot(granule, 5 * mebibyte);
  check_error(Error::Kind::out_of_memory, {"smaller matrices hold"},
              [] { kernel_with_slot(4 * mebibyte, 5 * mebibyte); });
}

TEST_CASE("the cap comes from the option, else the environment") {
  if (rerun_on_a_wide_card()) return;
  const auto cap = [](const char* text, std::optional<std::int64_t> option = {}) {
    setenv("SHOAL_WORKSPACE_CAP", text, 1);
    return detail::Settings::from({.workspace_cap = option}).workspace_cap;
  };
  CHECK(cap("") == 640 * mebibyte);
  CHECK(cap("1000") == 1000);
  CHECK(cap("3KiB") == 3072);
  CHECK(cap("256 mib") == 256 * mebibyte);
  CHECK(cap("8GiB") == 8192 * mebibyte);
  CHECK(cap("nonsense", 5) == 5);
  for (const char* bad : {"0", "-1", "1.5GiB", "MiB", "64MB", "99999999999GiB"})
    check_refused({"SHOAL_WORKSPACE_CAP", bad}, [&] { cap(bad); });
  check_refused({"workspace_cap is 0"}, [&] { cap("", 0); });
}

TEST_CASE("the pool lasts as long as a plan or a graph needs it, whatever the engine remembers") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  const Engine engine({.workspace_cap = 10 * mebibyte});
  OneSystem system(engine);
  const long long operands = fake.allocated();
  std::optional<Plan> plan = engine.plan(too_large_for_the_chip);
  const long long with_pool = fake.allocated();
  CHECK(with_pool - operands == plan->info().workspace_bytes + granule);
  CHECK(with_pool - operands <= 10 * mebibyte);
  plan.reset();
  CHECK(fake.allocated() == operands);

  auto graph = FakeDriver::capture([&] { engine.plan(too_large_for_the_chip).run(system.arguments()); });
  engine.synchronize();
  CHECK(fake.allocated() == with_pool);
  graph.reset();
  SUBCASE("until a wait") { engine.synchronize(); }
  SUBCASE("until the next plan") { static_cast<void>(engine.plan(Gesv{})); }
  SUBCASE("until an engine's end") { const Engine other; }
  CHECK(fake.allocated() == operands);
  CHECK(engine.counters().memory_hits == 1);
}

TEST_CASE("a mixed plan's lists last as long as its graph, and are made again after a reset") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  const auto check_lists = [&] {
    std::size_t offset = 0;
    std::array<device::Index, 3> places{};
    const std::string* lists =
        fake.find(FakeDriver::launches.back().operands[0].places, sizeof places, &offset);
    REQUIRE(lists != nullptr);
    REQUIRE(lists->size() >= offset + sizeof places);
    std::memcpy(places.data(), lists->data() + offset, sizeof places);
    CHECK(places == std::array<device::Index, 3>{0, 4, 8});
  };
  const auto mixed = [] { return Engine().plan(Gesv{}, {.orders = std::vector{2, 2, 2}}); };
  {
    OneSystem systems(Engine{});
    const auto graph = FakeDriver::capture([&] { mixed().run(systems.arguments(3)); });
    check_lists();
  }
  const Engine engine;
  engine.synchronize();
  CHECK(fake.allocated() == 0);

  std::optional<Plan> plan = mixed();
  fake.reset();
  OneSystem systems(engine);
  const long long operands = fake.allocated();
  plan->run(systems.arguments(3));
  check_lists();
  plan.reset();
  CHECK_MESSAGE(fake.allocated() == operands, "the operands have the address that the first lists had");
}

TEST_CASE("a workspace is made again after a reset") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  auto kernel = kernel_with_slot(mebibyte, 640 * mebibyte);
  fake.reset();
  const Buffer<char> others(Engine(), 1000);
  kernel->launch(device::Arguments{}, {}, {});
  check_slots(fake, mebibyte, multiprocessors);
  kernel.reset();
  CHECK(fake.allocated() == 1000);
}

TEST_CASE("the kernels of one plan take each chunk in turn, in memory that is borrowed for the run alone") {
  if (rerun_on_a_wide_card()) return;
  const FakeDriver fake;
  const Engine engine({.workspace_cap = 20 * TwoKernels::handed_bytes});
  OneSystem systems(engine);
  const long long operands = fake.allocated();
  std::optional<Plan> plan = TwoKernels::plan(engine);
  CHECK(fake.allocated() == operands);
  const auto graph = FakeDriver::capture([&] {
    plan->run(systems.arguments(50));
    plan.reset();
  });

  std::vector<device::Index> ends;
  for (const device::Arguments& launch : FakeDriver::launches) {
    ends.insert(ends.end(), {launch.first, launch.end});
    CHECK(launch.handed == FakeDriver::launches.front().handed);
  }
  CHECK(ends == std::vector<device::Index>{0, 20, 0, 20, 20, 40, 20, 40, 40, 50, 40, 50});
  CHECK(FakeDriver::launches.front().handed != nullptr);
  CHECK(FakeDriver::most_allocated - operands == 20 * TwoKernels::handed_bytes);
  CHECK(fake.allocated() == operands);
  CHECK(fake.pools() == 0);
}

}  // namespace
}  // namespace shoal::test
