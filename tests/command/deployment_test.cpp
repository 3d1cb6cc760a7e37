// Warming in one place and solving in another: records, cache-only mode and read-only folders.
#include <cstdlib>

#include <doctest/doctest.h>

#include "cache_workspace.hpp"
#include "device.hpp"

namespace shoal::test {
namespace {

const std::string cache_only = "SHOAL_CACHE_ONLY=1 ";

TEST_CASE("deployment: what many processes record, warm accepts, and then nothing is compiled") {
  const CacheWorkspace work;
  const std::string other = solve_line() + " --algorithm unrolled";
  // A miss in cache-only mode is recorded too, and costs no compile.
  const std::string recording = cache_only + "SHOAL_RECORD=used.txt ";
  std::vector<std::string> lines(on_gpu() ? 2 : 8, recording + solve_line());
  lines.resize(2 * lines.size(), recording + other);
  for (const Outcome& outcome : work.together(lines)) CHECK(outcome.status == 3);

  CHECK(warmed(work.shell("shoal warm --json -f used.txt --arch " + arch())) == std::vector{2, 0, 0});
  for (const Outcome& outcome : work.together({cache_only + solve_line(), cache_only + other}))
    CHECK(solved(outcome) == "disk");
}

TEST_CASE("deployment: the command in a cache-only error cures it") {
  const CacheWorkspace work;
  const std::string error = expect(3, work.shell(cache_only + solve_line())).at("error");
  const std::size_t command = error.find("shoal warm");
  REQUIRE(command != std::string::npos);
  CHECK(work.shell(cache_only + error.substr(command)).status == 0);
  CHECK(solved(work.shell(cache_only + solve_line())) == "disk");
}

TEST_CASE("deployment: a copied folder serves read-only and unchanged, but does not count for warm") {
  const CacheWorkspace work;
  const std::filesystem::path entry = work.seed("a copy");
  const std::string bytes = read_file(entry);
  const auto last_use = last_write_time(entry);
  const std::string shipped = "SHOAL_READ_ONLY_CACHES='nowhere:a copy' ";

  CHECK(solved(work.shell(shipped + solve_line())) == "disk");
  CHECK(!exists(work.path("cache")));
  CHECK(warmed(work.shell(shipped + warm_line())) == std::vector{1, 0, 0});
  CHECK(work.files_in("a copy") == std::vector{entry});
  CHECK(read_file(entry) == bytes);
  CHECK((last_write_time(entry) == last_use));
}

TEST_CASE("deployment: a cache warmed with no GPU serves one with no NVRTC" * doctest::skip(!on_gpu())) {
  const CacheWorkspace work;
  work.seed("cache");
  const std::string bare = "SHOAL_NVRTC=nothing.so ";
  for (const Outcome& outcome :
       work.together({cache_only + solve_line(), cache_only + bare + solve_line(), bare + solve_line()}))
    CHECK(solved(outcome) == "disk");
  CHECK(warmed(work.shell("shoal warm gesv f64 n=1 a=row-major b=row-major --json")) == std::vector{0, 1, 0});
}

TEST_CASE("deployment: NVRTC 12 compiles for sm_70, and its kernels serve in cache-only mode") {
  if (std::getenv("SHOAL_TEST_NVRTC12") == nullptr) {
    MESSAGE("skipped: set SHOAL_TEST_NVRTC12 to the path of a libnvrtc.so.12");
    return;
  }
  const CacheWorkspace work;
  const std::string older = R"(SHOAL_NVRTC="$SHOAL_TEST_NVRTC12" )";
  CHECK(warmed(work.shell(older + "shoal warm --json --arch sm_70 gesv f64 n=3 "
                                  "gesv c64 n=4 a=interleaved keep_factors getrf f32 n=12 a=row-major "
                                  "getrs c128 n=7 nrhs=9 op=adjoint a=shared b=pointers")) ==
        std::vector{4, 0, 0});
  CHECK_SAYS(work.shell("shoal cache list").out, "sm_70 | NVRTC 12.");
  if (!on_gpu()) return;
  CHECK(warmed(work.shell(older + warm_line())) == std::vector{1, 0, 0});
  CHECK(solved(work.shell(cache_only + solve_line())) == "disk");
}

}  // namespace
}  // namespace shoal::test
