#include <doctest/doctest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <random>
#include <thread>

#include "scratch.hpp"
#include "support.hpp"
#include "upkeep.hpp"

namespace shoal::test {
namespace {

namespace fs = std::filesystem;
using cache::Folder;

/// A count that a process shares with its children.
class Counter {
 public:
  Counter() { REQUIRE(page_ != MAP_FAILED); }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { ::munmap(page_, sizeof(int)); }

  void raise() const { ++count(); }
  [[nodiscard]] int value() const { return count(); }
  void await(int least) const {
    while (value() < least) std::this_thread::yield();
  }

 private:
  [[nodiscard]] std::atomic_ref<int> count() const { return std::atomic_ref(*static_cast<int*>(page_)); }

  void* page_ = ::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
};

/// Starts the bodies at the same moment, and says whether all returned true.
bool race(int processes, const std::function<bool(int)>& body) {
  const Counter ready;
  std::deque<Child> children;
  for (int rank = 0; rank < processes; ++rank) {
    children.emplace_back([&] {
      ready.raise();
      ready.await(processes);
      return body(rank);
    });
  }
  bool all = true;
  for (Child& child : children) all &= child.succeeded();
  return all;
}

/// What an engine does. It fails on wrong bytes or a failed store.
bool load_or_store(const Folder& folder, int i) {
  const std::optional<std::string> loaded = folder.load(key(i));
  return loaded ? *loaded == payload(i) : !store(folder, i);
}

TEST_CASE("32 processes that race on a missing folder leave one sound file an entry") {
  const Scratch scratch;
  const Folder folder(scratch.path() / "not" / "yet");
  constexpr int entries = 20;
  CHECK(race(32, [&](int) {
    bool good = true;
    for (int i = 0; i < entries; ++i) good &= !store(folder, i) && holds(folder, i);
    return good;
  }));
  CHECK(verify(folder).sound == entries);
  CHECK(files_in(scratch.path()).size() == entries);
}

TEST_CASE("the cap holds among racing processes that each store once") {
  const Scratch scratch;
  const Folder folder(scratch.path(), {.entries = 5});
  CHECK(race(32, [&](int rank) { return !store(folder, rank); }));
  CHECK(files_in(scratch.path()).size() <= 5);
}

TEST_CASE("a writer that is killed at any moment leaves every entry whole") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  constexpr int entries = 7;
  for (int i = 0; i < entries; ++i) REQUIRE_FALSE(store(folder, i));

  std::mt19937 random(4);
  for (int round = 0; round < 60; ++round) {
    const Counter started;
    Child writer([&] {
      started.raise();
      for (int i = 0; !store(folder, i);) i = (i + 1) % entries;
      return false;
    });
    started.await(1);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    REQUIRE(writer.kill());
    for (int i = 0; i < entries; ++i) REQUIRE(holds(folder, i));
  }

  for (const fs::path& file : files_in(scratch.path())) set_age(file, std::chrono::hours(2));
  CHECK(prune(folder, {}).entries == 0);
  CHECK(files_in(scratch.path()).size() == entries);
}

TEST_CASE("while a folder is pruned, readers get the right bytes or a miss") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  const Counter finished;
  constexpr int pruners = 2;
  CHECK(race(6, [&](int rank) {
    std::mt19937 random(rank);
    bool good = true;
    if (rank >= pruners) {
      while (good && finished.value() < pruners)
        good = load_or_store(folder, static_cast<int>(random() % 12));
      return good;
    }
    // Counting removals, not time, makes sure that pruning and reading overlap.
    std::uint64_t removed = 0;
    for (int round = 0; good && removed < 100 && round < 10'000; ++round) {
      const cache::Removal removal = prune(folder, {.entries = random() % 6});
      const cache::Verdict verdict = verify(folder);
      good = !removal.error && !verdict.error && verdict.damaged.empty();
      removed += removal.entries;
    }
    finished.raise();
    return good && removed > 0;
  }));
}

TEST_CASE("a store that does not fit fails, leaves the old entry, and does not end the process") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  REQUIRE_FALSE(store(folder, 1));
  CHECK(Child([&] {
          const rlimit limit{.rlim_cur = 4096, .rlim_max = 4096};
          return ::setrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                 folder.store(key(1), "", std::string(5000, 'x')) == std::errc::file_too_large;
        }).succeeded());
  CHECK(holds(folder, 1));
  CHECK(files_in(scratch.path()).size() == 1);
}

TEST_CASE("a folder that may not be written still hits, and refuses stores") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  REQUIRE_FALSE(store(folder, 1));
  const fs::path entry = path_of(folder, key(1));
  const auto set_modes = [&](int mode) {
    for (const fs::path& path : {entry, entry.parent_path(), scratch.path()})
      fs::permissions(path, fs::perms(mode));
  };

  set_modes(0555);
  CHECK(Child([&] {
          // Root ignores permissions. The way down to the folder may be closed to another user.
          constexpr uid_t nobody = 65534;
          fs::current_path(scratch.path());
          if (::geteuid() == 0 && ::setuid(nobody) != 0) return false;
          const Folder here(".");
          constexpr std::errc denied = std::errc::permission_denied;
          return holds(here, 1) && store(here, 1) == denied && store(here, 2) == denied &&
                 store(Folder("below"), 1) == denied && clear(here).error == denied;
        }).succeeded());
  set_modes(0700);
  CHECK(files_in(scratch.path()) == std::set{entry});
}

}  // namespace
}  // namespace shoal::test
