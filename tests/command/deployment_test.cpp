// Warming in one place and solving in another: records, cache-only mode and read-only folders.
#include <cstdlib>

#include <doctest/doctest.h>

#include "cache_workspace.hpp"
#include "device.hpp"
#include "skip.hpp"

namespace shoal::test {
namespace {

const std::string cache_only = "SHOAL_CACHE_ONLY=1 ";

TEST_CASE("deployment: what many processes record, warm accepts, and then nothing is compiled") {
  const CacheWorkspace work;
  const std::string other = solve_line() + " --algorithm cramer";
  // A miss in cache-only mode is recorded too, and costs no compile.
  const std::string recording = cache_only + "SHOAL_RECORD=used.txt ";
  std::vector<std::string> lines(on_gpu() ? 2 : 8, recording + solve_line());
  lines.resize(2 * lines.size(), recording + other);
  for (const Outcome& outcome : work.together(lines)) CHECK(outcome.status == 3);

  CHECK(warmed(work.shell("shoal warm --json -f used.txt --arch " + arch())) == std::vector{2, 0, 0});
  for (const Outcome& outcome : work.together({cache_only + solve_line(), cache_only + other}))
    CHECK(solved(outcome) == "disk");
}

TEST_CASE("deployment: the command in a cache-only error cures it, in a shell with other settings") {
  const CacheWorkspace work;
  write_file(work.path("my tuning"), "# shoal tuning 1\n" + arch() +
                                         " | gesv f64 n=1 a=row-major b=row-major rcond=true "
                                         "equilibrate=true | unrolled lanes=1 threads=32 staging=none\n");
  for (const std::string settings :
       {R"sh(SHOAL_CACHE_DIR="it's \$(mine)" )sh", "SHOAL_TUNING='my tuning' "}) {
    const std::string line = cache_only + settings + solve_line();
    const std::string error = expect(3, work.shell(line)).at("error");
    INFO(error);
    CHECK(work.shell(cache_only + error.substr(error.rfind(": ") + 2)).status == 0);
    CHECK(solved(work.shell(line)) == "disk");
  }
}

TEST_CASE("deployment: a read-only folder may be made of links, and one that cannot be read says why") {
  const CacheWorkspace work;
  work.seed("store");
  REQUIRE(
      work.shell("cp -Rs \"$PWD/store\" files && mkdir folders && ln -s \"$PWD\"/store/* folders").status ==
      0);
  const auto from = [&](const std::string& folder) {
    return work.shell(cache_only + "SHOAL_READ_ONLY_CACHES=" + folder + " " + solve_line());
  };
  CHECK(solved(from("files")) == "disk");
  CHECK(solved(from("folders")) == "disk");
  check_fails(from("a.npy"), 3, "a.npy (Not a directory)");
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
  CHECK(warmed(work.shell("shoal warm gesv f64 n=1 a=row-major b=row-major rcond equilibrate --json")) ==
        std::vector{0, 1, 0});
}

TEST_CASE("deployment: NVRTC 12 compiles for sm_70, and its kernels serve in cache-only mode" *
          doctest::test_suite("nvrtc12") * doctest::skip()) {
  const char* library = std::getenv("SHOAL_TEST_NVRTC12");
  if (library == nullptr) return skip("set SHOAL_TEST_NVRTC12 to the path of a libnvrtc.so.12");
  const CacheWorkspace work;
  std::filesystem::create_symlink(library, work.path("libnvrtc.so.12"));
  const std::string older = R"(SHOAL_NVRTC="$PWD/libnvrtc.so.12" )";
  CHECK(warmed(work.shell(
            older +
            "shoal warm --json --arch sm_70 gesv f64 n=3 "
            "gesv c64 n=4 a=interleaved keep_factors getrf f32 n=12 a=row-major "
            "getrs c128 n=7 nrhs=9 op=adjoint a=shared b=pointers gesv f64 n=22,200 inverse f64 n=5")) ==
        std::vector{7, 0, 0});
  CHECK_SAYS(work.shell("shoal cache list").out, "sm_70 | NVRTC 12.");
  // It is found by name where the usual one does not know the card.
  const std::string beside = R"(env -u SHOAL_NVRTC LD_LIBRARY_PATH="$PWD:$LD_LIBRARY_PATH" )";
  CHECK(warmed(work.shell(beside + "shoal warm --json --arch sm_70 gesv f64 n=3")) == std::vector{0, 1, 0});
  if (!on_gpu()) return;
  CHECK(warmed(work.shell(older + warm_line())) == std::vector{1, 0, 0});
  CHECK(solved(work.shell(cache_only + solve_line())) == "disk");
}

}  // namespace
}  // namespace shoal::test
