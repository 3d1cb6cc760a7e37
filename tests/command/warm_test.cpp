// `shoal warm` and `shoal cache`, which need no GPU.
#include <doctest/doctest.h>

#include "cache_workspace.hpp"
#include "depth.hpp"

namespace shoal::test {
namespace {

using nlohmann::json;

const std::string warm = "shoal warm --json --arch sm_80 ";

TEST_CASE("warm: each distinct kernel is compiled once for each architecture") {
  const CacheWorkspace work;
  write_file(work.path("one.txt"), "gesv f32 n=0,1 nrhs=0,5..9\r\n");
  write_file(work.path("[two]"), "getrf f32 n=1\ngesv f32 n=1 nrhs=0 keep_factors\n");
  const std::string line = "echo GETRF F32 N=1 | SHOAL_CACHE_ONLY=maybe SHOAL_RECORD=record " + warm +
                           "--arch SM_90,sm_80 -j 2 --dir new/folder -f one.txt -f - -f '[two]' getrf f32 "
                           "n=1 'gesv f32 n=1 nrhs=6'";
  const Outcome first = work.shell(line);
  CHECK(warmed(first) == std::vector{4, 0, 0});
  CHECK(first.err.empty());
  CHECK(warmed(work.shell(line)) == std::vector{0, 4, 0});
  CHECK(work.files_in("new/folder").size() == 4);
  CHECK(!exists(work.path("record")));
}

TEST_CASE("warm: with --arch the driver is not even looked for") {
  const CacheWorkspace work;
  const Outcome outcome = work.shell("LD_DEBUG=libs " + warm + "getrf f32 n=1");
  CHECK(warmed(outcome) == std::vector{1, 0, 0});
  CHECK(outcome.err.find("libnvrtc") != std::string::npos);
  CHECK(outcome.err.find("libcuda.so") == std::string::npos);
}

TEST_CASE("warm: bad input exits 2 before any work") {
  const CacheWorkspace work;
  write_file(work.path("m.txt"), "gesv f32 n=1\n\ngesv f65 n=2\n");
  for (const auto& [arguments, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "nothing to warm"},
           {"''", "the problem is empty"},
           {"-f m.txt", "m.txt:3: unknown type 'f65'"},
           {"-f - <m.txt", "standard input:3:"},
           {"-f missing.txt", "missing.txt: No such file"},
           {"-f .", "cannot be read"},
           {"-f /dev/zero", "binary"},
           {"gesv f32 n=1 getrf f32 n=9999", "'getrf f32 n=9999'"},
           {"gesv f32 n=1 --arch sm_90,hopper", "'hopper'"},
           {"gesv f32 n=1 --arch sm_11", "does not compile for sm_11"},
           {"gesv f32 n=1 -j 0", "-j is '0'"},
           {"gesv f32 n=1 --dir ''", "--dir is empty"},
           {"gesv f32 n=1 nrhs=1..50001 --arch sm_90", "limit of 100000"}}) {
    check_fails(work.shell(warm + arguments), 2, message);
  }
  check_fails(work.shell(no_gpu + "shoal warm --json gesv f32 n=1"), 2, "--arch");
  CHECK(!exists(work.path("cache")));
}

TEST_CASE("warm: a missing compiler exits 3") {
  const CacheWorkspace work;
  check_fails(work.shell("SHOAL_NVRTC=nothing.so " + warm + "gesv f32 n=1"), 3, "NVRTC");
  check_fails(work.shell("SHOAL_HOST_CXX=nothing " + warm_line()), 3, "SHOAL_HOST_CXX");
}

TEST_CASE("warm: it carries on past a kernel that does not compile, but stops at a bad folder") {
  const CacheWorkspace work;
  write_file(work.path("cxx"), R"script(#!/bin/sh
[ $# = 1 ] && exit
echo >>calls
for output; do :; done
[ "$(wc -l <calls)" -gt 1 ] && echo kernel >"$output"
)script");
  const std::string line =
      "chmod +x cxx; SHOAL_HOST_CXX=./cxx shoal warm --json -j 1 --arch host gesv f32 n=1..3";
  const Outcome outcome = work.shell(line);
  CHECK(warmed(outcome, 3) == std::vector{2, 0, 1});
  CHECK_SAYS(outcome.err, "'gesv f32 n=1'");
  CHECK(warmed(work.shell(line + " --dir a.npy"), 3) == std::vector{0, 0, 3});
  CHECK(read_file(work.path("calls")).size() == 3 + 1);
}

TEST_CASE("cache: list, verify, prune and clear account for every entry") {
  const CacheWorkspace work;
  const auto cache = [&](const std::string& action, int status = 0) {
    return expect(status, work.shell("shoal cache " + action + " --json"));
  };
  CHECK(cache("list").at("entries").empty());
  warmed(work.shell(warm + "getrf f32,f64,c64,c128 n=1"));
  const json entries = cache("list").at("entries");
  REQUIRE(entries.size() == 4);
  CHECK_SAYS(work.shell("shoal cache list").out, "getrf c64 n=1 | sm_80 | NVRTC");

  write_file(entries[3].at("path").get<std::string>(), "damage");
  CHECK(cache("verify", 1).at("damaged_files").at(0) == entries[3].at("path"));
  CHECK(cache("verify --remove", 1).at("damaged") == 1);
  CHECK(cache("verify").at("sound") == 3);

  CHECK(cache("prune").at("removed") == 0);
  CHECK(cache("prune --max-bytes 1MiB --max-entries 2").at("removed") == 1);
  CHECK(cache("prune --max-bytes " + entries[0].at("bytes").dump()).at("removed") == 1);
  CHECK(cache("list").at("entries") == json::array({entries[0]}));
  CHECK(cache("clear").at("removed_bytes") == entries[0].at("bytes"));
  CHECK(work.files_in("cache").empty());
}

TEST_CASE("warm: candidates count towards the limit" * doctest::skip(!slow())) {
  const CacheWorkspace work;
  const std::string layouts = "=row-major,column-major,pointers,interleaved";
  check_fails(work.shell("shoal warm --json --arch sm_90 --candidates gesv f32,f64 n=1..32 nrhs=1..2 a" +
                         layouts + " b" + layouts + " x" + layouts),
              2, "past the limit of 100000");
  CHECK(!exists(work.path("cache")));
}

TEST_CASE("cache: no command deletes a file that is not the cache's own") {
  const CacheWorkspace work;
  REQUIRE(
      work.shell("mkdir -p mine/3f && cd mine && touch -d 2001-01-01 notes.txt a.shoal 3f/b.shoal 3f/c.tmp")
          .status == 0);
  for (const std::string action : {"clear", "prune --max-entries 0", "verify --remove"})
    CHECK(work.shell("shoal cache " + action + " --dir mine").status == 0);
  CHECK(work.files_in("mine").size() == 4);
}

TEST_CASE("cache: bad usage exits 2, and a file for a folder 3") {
  const CacheWorkspace work;
  check_fails(work.shell("shoal cache --json"), 2, "list, verify, prune or clear");
  check_fails(work.shell("shoal cache clear --json --max-entries 1"), 2, "'shoal cache clear --help'");
  check_fails(work.shell("shoal cache prune --json --max-entries=-1"), 2, "--max-entries");
  for (const std::string size : {"-1", "G", "1.5G", "2Q", "99999999T"})
    check_fails(work.shell("shoal cache prune --json --max-bytes=" + size), 2, "--max-bytes is '" + size);
  check_fails(work.shell("shoal cache list --json --dir a.npy"), 3, "a.npy: Not a directory");
}

}  // namespace
}  // namespace shoal::test
