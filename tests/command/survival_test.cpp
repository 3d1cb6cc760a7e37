// Races, kills, damage and bad folders: none may give a wrong result.
#include <unistd.h>

#include <chrono>
#include <random>

#include <doctest/doctest.h>

#include "cache_workspace.hpp"
#include "device.hpp"
#include "skip.hpp"

namespace shoal::test {
namespace {

void check_one_sound_entry(const CacheWorkspace& work, const std::string& folder) {
  CHECK(expect(0, work.shell("shoal cache verify --json --dir " + folder)).at("sound") == 1);
}

void check_only_warm_fails(const CacheWorkspace& work, const std::string& before, const std::string& cause) {
  const std::vector<Outcome> outcomes = work.together({before + solve_line(), before + warm_line()});
  CHECK(solved(outcomes[0]) == "compiled");
  check_fails(outcomes[1], 3, cause);
  CHECK(warmed(outcomes[1], 3) == std::vector{0, 0, 1});
}

TEST_CASE("survival: 32 processes race on an empty cache") {
  const CacheWorkspace work;
  // A GPU makes contexts one at a time, so its solves would queue rather than race.
  const std::size_t solves = on_gpu() ? 4 : 16;
  std::vector<std::string> lines(solves, solve_line());
  lines.resize(32, warm_line());
  const std::vector<Outcome> outcomes = work.together(lines);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (i < solves) {
      solved(outcomes[i]);
    } else {
      CHECK(warmed(outcomes[i]).back() == 0);
    }
  }
  CHECK(work.files_in("cache").size() == 1);
  check_one_sound_entry(work, "cache");
}

TEST_CASE("survival: processes killed at random moments leave no damage") {
  const CacheWorkspace work;
  const auto start = std::chrono::steady_clock::now();
  warmed(work.shell(warm_line() + " --dir trial"));
  const std::chrono::duration<double> life = std::chrono::steady_clock::now() - start;

  std::mt19937 random(1);
  std::uniform_real_distribution<double> moment(0.001, 1.2 * life.count());
  for (int round = 0; round < 4; ++round) {
    std::vector<std::string> lines;
    for (const std::string& victim : {warm_line(), round % 2 == 0 ? solve_line() : warm_line()})
      lines.push_back("timeout -s KILL " + std::to_string(moment(random)) + ' ' + victim);
    std::filesystem::remove_all(work.path("cache"));
    for (const Outcome& outcome : work.together(lines)) CHECK((outcome.status == 0 || outcome.status == 137));
    CHECK(work.shell("shoal cache verify").status == 0);
  }
  solved(work.shell(solve_line()));
  check_one_sound_entry(work, "cache");
}

TEST_CASE("survival: solves are right while their entry is pruned and put back") {
  const CacheWorkspace work;
  work.seed("spare");
  // cp writes in place, so a solve may also meet half an entry.
  const std::string churn =
      "until [ -e done ]; do cp -R spare/. cache; shoal cache prune --max-entries 0 || exit; done";
  const std::string solves = "for i in 1 2 3; do " + solve_line() + " >$i.json; done; touch done";
  for (const Outcome& outcome : work.together({churn, solves})) CHECK(outcome.status == 0);
  for (const char* name : {"1.json", "2.json", "3.json"})
    solved({.out = read_file(work.path(name)), .err = ""});
}

TEST_CASE("survival: a damaged entry is a miss, and is replaced") {
  const CacheWorkspace work;
  const std::string good = read_file(work.seed("good"));
  std::string flipped = good;
  flipped[good.size() / 2] ^= 4;
  const std::vector<std::pair<std::string, std::string>> faults{
      {"truncated", good.substr(0, good.size() - 1)},
      {"flipped", flipped},
      {"empty", ""},
      {"foreign", npy({{1}, {1}})}};
  std::vector<std::string> lines;
  for (const auto& [folder, bytes] : faults) {
    write_file(work.seed(folder), bytes);
    CHECK(work.shell("shoal cache verify --dir " + folder).status == 1);
    lines.push_back("SHOAL_CACHE_DIR=" + folder + ' ' + solve_line());
  }
  for (const Outcome& outcome : work.together(lines)) CHECK(solved(outcome) == "compiled");
  for (const auto& fault : faults) check_one_sound_entry(work, fault.first);
}

TEST_CASE("survival: a folder that cannot exist fails warm, but not solve") {
  check_only_warm_fails(CacheWorkspace(), "SHOAL_CACHE_DIR=a.npy/cache ", "a.npy/cache (Not a directory)");
}

TEST_CASE("survival: a full folder fails warm, but not solve") {
  const CacheWorkspace work;
  // Every file but the entry, which wraps the compiler's output, still fits.
  const std::uintmax_t limit = file_size(work.seed("sample")) - 1;
  check_only_warm_fails(work, "prlimit --fsize=" + std::to_string(limit) + ' ', "cannot store kernels");
  CHECK(work.files_in("cache").empty());
}

TEST_CASE("survival: a read-only folder fails warm, but not solve" * doctest::test_suite("read_only") *
          doctest::skip()) {
  const CacheWorkspace work;
  const std::string unprivileged =
      ::geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " : "";
  if (work.shell("mkdir -m 555 cache && " + unprivileged + "sh -c '! touch cache/file'").status != 0)
    return skip("this user cannot give up the right to write everywhere");
  check_only_warm_fails(work, unprivileged, "Permission denied");
}

}  // namespace
}  // namespace shoal::test
