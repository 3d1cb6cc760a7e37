// The kernels' locks on the pool, with the host's threads for blocks.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>
#include <vector>

#include "block/workspace.cuh"

namespace shoal::device {
namespace {

// Two parts, each of which follows a granule of locks.
struct TwoParts {
  static constexpr int first = 300;
  static constexpr int second = 170;
  static constexpr int granules = first + second + 2;

  Workspace workspace(int slot_granules) {
    const int all = first / slot_granules + second / slot_granules;
    return {.data = bytes.data(),
            .starts = {Workspace::granule_bytes, (first + 2) * Workspace::granule_bytes},
            .ends = {first / slot_granules, all, all, all},
            .slot_granules = slot_granules,
            .multiprocessors = 1};
  }

  [[nodiscard]] Index granule_of(const Granules& slot) const {
    return (slot.data() - bytes.data()) / Workspace::granule_bytes;
  }

  std::vector<unsigned char> bytes = std::vector<unsigned char>(granules * Workspace::granule_bytes);
};

TEST_CASE_FIXTURE(TwoParts,
                  "a slot can be taken exactly when no slot of any size holds one of its granules") {
  std::mt19937 random(1);
  std::vector<bool> used(granules);
  std::vector<std::pair<Granules, int>> held;
  int refused = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    if (!held.empty() && random() % 3 == 0) {
      const auto one = held.begin() + random() % held.size();
      one->first.give_back();
      std::fill_n(used.begin() + granule_of(one->first), one->second, false);
      held.erase(one);
    }
    const int size = 1 + static_cast<int>(random() % (trial % 2 == 0 ? 150 : 9));
    const Workspace own = workspace(size);
    const Granules slot(own, static_cast<int>(random() % own.ends[1]));
    const Index start = granule_of(slot);
    REQUIRE(((start >= 1 && start + size <= first + 1) || (start >= first + 2 && start + size <= granules)));
    const bool free = std::count(used.begin() + start, used.begin() + start + size, true) == 0;
    REQUIRE(slot.try_take() == free);
    refused += free ? 0 : 1;
    if (!free) continue;
    std::fill_n(used.begin() + start, size, true);
    held.emplace_back(slot, size);
  }
  CHECK(refused > 1000);
  CHECK(refused < 19000);
}

TEST_CASE_FIXTURE(TwoParts,
                  "threads with slots of several sizes never hold the same granule, and all finish") {
  std::vector<std::atomic<int>> holders(granules);
  std::atomic<int> collisions = 0;
  const auto take_turns = [&](int size) {
    const Workspace own = workspace(size);
    for (int turn = 0; turn < 2000; ++turn) {
      int number = 0;
      while (!Granules(own, number).try_take()) {
        number = (number + 1) % own.ends[1];
        std::this_thread::yield();
      }
      const Granules slot(own, number);
      for (int i = 0; i < size; ++i) collisions += holders[granule_of(slot) + i]++;
      for (int i = 0; i < size; ++i) --holders[granule_of(slot) + i];
      slot.give_back();
    }
  };
  std::vector<std::jthread> threads;
  for (const int size : {1, 7, 65, 150, 300}) threads.emplace_back(take_turns, size);
  threads.clear();
  CHECK(collisions == 0);
  CHECK(Granules(workspace(first), 0).try_take());
}

}  // namespace
}  // namespace shoal::device
