#include <doctest/doctest.h>

#include <fmt/format.h>

#include "cache_workspace.hpp"
#include "device.hpp"
#include "kernels/tuning_files.hpp"
#include "parallel.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using generator::TuningEntry;
using nlohmann::json;
namespace fs = std::filesystem;

const std::string header = "# shoal tuning 1\n";

std::string tune_line(const std::string& arguments) {
  return fmt::format("shoal tune --json --device {} {}", on_gpu() ? "cuda" : "host", arguments);
}

// A candidate that no plan would take unasked.
generator::Config odd_config(const generator::Problem& problem) {
  const generator::Target target = detail::EngineAccess::target(Engine({.device = device()}));
  const int usual = generator::mapping_of(generator::decide(problem, target).config).threads;
  const std::vector<generator::Config> all = generator::candidates(problem, target);
  return *std::ranges::find_if(
      all, [&](const auto& config) { return generator::mapping_of(config).threads != usual; });
}

TEST_CASE("tune: it times every warmed candidate, and merges the winner into the user's file") {
  const CacheWorkspace work;
  // Staging changes nothing for these, which leaves few kernels to compile.
  const std::string problems = "gesv f32 n=1 nrhs=70,90,0 a=interleaved b=interleaved algorithm=cramer";
  const fs::path file = work.path("data/shoal/tuning.txt");
  const std::string others = header + "# Mine\nsm_70 | potrf f16 n=3 | new\n";
  fs::create_directories(file.parent_path());
  write_file(work.path("linked"), others);
  fs::create_symlink(work.path("linked"), file);

  CHECK(warmed(work.shell(no_gpu + "shoal warm --json --candidates --arch " + arch() + ' ' + problems))[0] >
        1);
  const json report =
      expect(0, work.shell("export SHOAL_TUNING= XDG_DATA_HOME=$PWD/data; " + tune_line(problems)));
  CHECK(report.at("compiled") == 0);
  CHECK(report.at("stored") == 1);
  const json& tuned = report.at("problems").at(0);
  const generator::Problem problem = generator::parse_problem(tuned.at("problem").get<std::string>());
  const generator::Target target = detail::EngineAccess::target(Engine({.device = device()}));
  CHECK(tuned.at("candidates").size() == generator::candidates(problem, target).size());
  for (const json& candidate : tuned.at("candidates")) {
    CHECK(candidate.at("nanoseconds") > 0);
    CHECK(candidate.at("ratio") < 30);
  }
  CHECK(is_symlink(file));
  CHECK(read_file(file).starts_with(others));
  const std::vector<TuningEntry> entries = detail::read_tuning(file).entries();
  REQUIRE(entries.size() == 2);
  CHECK(entries[1].device == arch());
  CHECK(entries[1].problem == generator::tuning_key(problem));
  CHECK(entries[1].config == tuned.at("winner").get<std::string>());
}

TEST_CASE("tune: warming a problem's candidates also warms the kernels that make its data") {
  const CacheWorkspace work;
  const std::string problem = "potrs f32 n=1 a=interleaved b=interleaved algorithm=unrolled";
  warmed(work.shell(no_gpu + "shoal warm --json --candidates --arch " + arch() + ' ' + problem));
  const json report = expect(0, work.shell(tune_line(problem + " --file tuned")));
  CHECK(report.at("compiled") == 0);
  CHECK(report.at("stored") == 1);
}

TEST_CASE("tune: a plan honours the tuning, which travels with a warmed folder and outlasts cache clear") {
  const CacheWorkspace work;
  const std::string problem = "gesv f64 n=1 a=row-major b=row-major rcond=true equilibrate=true";
  const generator::Config config = odd_config(generator::parse_problem(problem));
  write_file(work.path("mine"), header + arch() + " | " + problem + " | " + to_text(config));
  CHECK(warmed(work.shell("SHOAL_TUNING=mine shoal warm --json --dir made --arch " + arch() + ' ' +
                          problem))[0] == 1);
  fs::rename(work.path("made"), work.path("shipped"));
  const std::string deployed = "SHOAL_READ_ONLY_CACHES=shipped SHOAL_CACHE_ONLY=1 " + solve_line();
  CHECK(solved(work.shell(deployed)) == "disk");

  fs::rename(work.path("shipped/tuning.txt"), work.path("copy"));
  check_fails(work.shell(deployed), 3, "shoal warm");
  const Engine engine({.device = device(), .cache_dir = work.path("shipped"), .tuning = work.path("mine")});
  CHECK(engine.plan(problem).info().threads == generator::mapping_of(config).threads);

  fs::rename(work.path("copy"), work.path("shipped/tuning.txt"));
  CHECK(expect(0, work.shell("shoal cache clear --json --dir shipped")).at("removed") == 1);
  CHECK(exists(work.path("shipped/tuning.txt")));
}

TEST_CASE("tune: explain, doctor and the log say what is used and what is ignored") {
  const CacheWorkspace work;
  const std::string config =
      to_text(generator::candidates(generator::parse_problem("gesv f64 n=1"), {}).back());
  fs::create_directory(work.path("cache"));
  write_file(work.path("cache/tuning.txt"), "# shoal tuning 2\n");
  write_file(work.path("mine"), header + arch() + " | gesv f64 n=2 | gone\nsm_90 | gesv f64 n=1 | " + config +
                                    "\n" + arch() + " | gesv f64 n=1 algorithm=cramer | gone");
  const Outcome explained = work.shell("SHOAL_TUNING=mine shoal explain --json --arch sm_90 gesv f64 n=1");
  CHECK(expect(0, explained).at("config") == config);
  CHECK_SAYS(explained.json().at("reason").get<std::string>(), "/mine");
  CHECK_SAYS(explained.err, "tuning.txt:1: its version is 2");

  const json files =
      work.shell(no_gpu + "SHOAL_TUNING=mine SHOAL_HOST_CXX=nothing shoal doctor --json").json().at("tuning");
  CHECK(files.at(0).at("entries") == 3);
  CHECK(files.at(0).at("stale") == 2);
  CHECK(files.at(1).at("state") == "unusable");

  std::string log;
  const Engine engine({.device = device(),
                       .cache_dir = work.path("cache"),
                       .log = [&](std::string_view line) { log += line; },
                       .tuning = work.path("mine")});
  CHECK(engine.plan("gesv f64 n=1 algorithm=cramer").info().algorithm == Algorithm::cramer);
  CHECK_SAYS(log, "its version is 2");
  CHECK_SAYS(log, "'gone' is not a candidate");
}

TEST_CASE("tune: bad input is refused before any work, and no file is changed") {
  const CacheWorkspace work;
  for (const std::string text : {"# shoal tuning 2\n", "gesv f64 n=3\n"}) {
    write_file(work.path("theirs"), text);
    check_fails(work.shell(tune_line("gesv f64 n=1 --file theirs")), 2, "theirs:1:");
    CHECK(read_file(work.path("theirs")) == text);
  }
  const auto run = [&](const std::string& arguments) {
    return work.shell(tune_line(arguments + " --file new"));
  };
  check_fails(run(""), 2, "nothing to tune");
  check_fails(run("gesv f64 n=0 rcond=false,true det f64 n=0"), 2, "nothing to tune");
  check_fails(run("-f absent"), 2, "absent");
  check_fails(run("gesv f64 n=1 --batch 0"), 2, "--batch");
  check_fails(run("gesv c128 n=32 nrhs=2000000000 --batch 2000000000"), 2, "has room");
  check_fails(work.shell(tune_line("gesv f64 n=1 --file tmp")), 2, "not a regular file");
  check_fails(work.shell(tune_line("gesv f64 n=1 --file a.npy/new")), 3, "cannot write the tuning file");
  check_fails(work.shell(no_gpu + "shoal tune --json gesv f64 n=1 --file new"), 3, "driver");
  CHECK(!exists(work.path("new")));
  CHECK(!exists(work.path("cache")));
}

TEST_CASE("tune: writers that race lose no entry") {
  const Scratch folder;
  const fs::path file = folder.path() / "new/tuning.txt";
  detail::parallel_for(32, 8, [&](std::size_t i) {
    detail::store_tuning(file, std::vector<TuningEntry>{{"sm_90", std::to_string(i), "config"}});
  });
  CHECK(detail::read_tuning(file).entries().size() == 32);
  CHECK(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
}

}  // namespace
}  // namespace shoal::test
