#include <doctest/doctest.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <vector>

#include "entry.hpp"
#include "scratch.hpp"
#include "support.hpp"
#include "upkeep.hpp"

namespace shoal::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cache::Folder;

TEST_CASE("a store makes missing folders, for the user alone, and a load makes none") {
  const Scratch scratch;
  const Folder folder(scratch.path() / "a b" / "$(c);*");
  CHECK_FALSE(folder.load(key(1)));
  CHECK(fs::is_empty(scratch.path()));

  REQUIRE_FALSE(store(folder, 1));
  CHECK(holds(folder, 1));
  CHECK_FALSE(folder.load(key(2)));
  for (fs::path made = path_of(folder, key(1)).parent_path(); made != scratch.path();
       made = made.parent_path()) {
    CHECK(fs::status(made).permissions() == fs::perms::owner_all);
  }
}

TEST_CASE("a second store replaces the first, even with no bytes") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  REQUIRE_FALSE(store(folder, 1));
  REQUIRE_FALSE(folder.store(key(1), "", ""));
  CHECK(folder.load(key(1)) == std::string());
  CHECK(files_in(scratch.path()).size() == 1);
}

TEST_CASE("whatever else is in an entry's place is a miss, and is replaced") {
  const Scratch scratch;
  const Folder folder(scratch.path() / "cache");
  REQUIRE_FALSE(store(folder, 1));
  const fs::path path = path_of(folder, key(1));
  const fs::path outside = scratch.path() / "outside";
  const std::string bytes = read_file(path);
  fs::rename(path, outside);

  SUBCASE("empty") { write_file(path, ""); }
  SUBCASE("truncated") { write_file(path, bytes.substr(0, bytes.size() - 1)); }
  SUBCASE("a flipped bit") { write_file(path, bytes.substr(0, 500) + '\3' + bytes.substr(501)); }
  SUBCASE("foreign") { write_file(path, payload(1)); }
  SUBCASE("another key's entry") { write_file(path, cache::encode({.key = key(2), .payload = "other"})); }
  SUBCASE("a later format") { write_file(path, in_later_format(bytes)); }
  SUBCASE("a FIFO") { REQUIRE(::mkfifo(path.c_str(), 0600) == 0); }
  SUBCASE("a folder") { fs::create_directory(path); }
  SUBCASE("a link") { fs::create_symlink(outside, path); }
  SUBCASE("huge") {
    write_file(path, bytes);
    fs::resize_file(path, std::uintmax_t{1} << 40);
  }

  CHECK_FALSE(folder.load(key(1)));
  CHECK_FALSE(store(folder, 1));
  CHECK(holds(folder, 1));
  CHECK(read_file(outside) == bytes);
}

TEST_CASE("a folder in an entry's place keeps its contents") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  fs::create_directories(path_of(folder, key(1)));
  write_file(path_of(folder, key(1)) / "notes", "mine");
  REQUIRE_FALSE(store(folder, 1));
  std::set<fs::path> files = files_in(scratch.path());
  files.erase(path_of(folder, key(1)));
  REQUIRE(files.size() == 1);
  CHECK(read_file(*files.begin()) == "mine");
}

TEST_CASE("a store that cannot be made says why, and leaves nothing") {
  const Scratch scratch;
  const fs::path file = scratch.path() / "file";
  write_file(file, "");
  CHECK(store(Folder(file), 1) == std::errc::not_a_directory);
  CHECK(store(Folder(file / "below"), 1) == std::errc::not_a_directory);
  CHECK(store(Folder(""), 1) == std::errc::no_such_file_or_directory);
  CHECK(store(Folder(scratch.path(), {.bytes = 100}), 1).value() == EDQUOT);
  CHECK(store(Folder(scratch.path(), {.entries = 0}), 1).value() == EDQUOT);
  CHECK(Folder(scratch.path()).store(key(1), "", std::string(cache::max_entry_bytes, 'x')) ==
        std::errc::file_too_large);
  CHECK(files_in(scratch.path()) == std::set{file});
}

TEST_CASE("a copy of a folder hits, and as a read-only folder is never changed") {
  const Scratch scratch;
  REQUIRE_FALSE(store(Folder(scratch.path() / "warmed"), 1));
  fs::copy(scratch.path() / "warmed", scratch.path() / "copy", fs::copy_options::recursive);
  const Folder folder = Folder::read_only(scratch.path() / "copy");
  const fs::path path = path_of(folder, key(1));
  set_age(path, 600min);
  const fs::file_time_type before = fs::last_write_time(path);

  CHECK(holds(folder, 1));
  CHECK(verify(folder).sound == 1);
  CHECK(store(folder, 2) == std::errc::read_only_file_system);
  CHECK(verify(folder, cache::OnDamage::remove).error == std::errc::read_only_file_system);
  CHECK(prune(folder, {.entries = 0}).error == std::errc::read_only_file_system);
  CHECK(clear(folder).error == std::errc::read_only_file_system);
  CHECK(files_in(folder.path()) == std::set{path});
  CHECK((fs::last_write_time(path) == before));
}

TEST_CASE("under small caps, a folder holds just what a least-recently-used list would") {
  const Scratch scratch;
  constexpr cache::Caps caps{.bytes = 150'000, .entries = 6};
  const Folder folder(scratch.path(), caps);
  const auto size_of = [](int i) {
    return cache::encode({.label = std::to_string(i), .payload = payload(i)}).size();
  };

  std::mt19937 random(3);
  std::vector<int> recent;
  for (int step = 0; step < 200; ++step) {
    const int i = static_cast<int>(random() % 14);
    const bool hit = holds(folder, i);
    REQUIRE(hit == (std::erase(recent, i) == 1));
    if (!hit) REQUIRE_FALSE(store(folder, i));
    recent.insert(recent.begin(), i);

    std::set<fs::path> expected;
    std::size_t bytes = 0;
    for (const int kept : recent) {
      bytes += size_of(kept);
      if (bytes > caps.bytes || expected.size() == caps.entries) break;
      expected.insert(path_of(folder, key(kept)));
    }
    recent.resize(expected.size());
    REQUIRE(files_in(scratch.path()) == expected);
    // Steps come faster than a file system's clock ticks.
    for (const fs::path& path : expected) fs::last_write_time(path, fs::last_write_time(path) - 1h);
  }
}

TEST_CASE("a new entry outlives one that is dated in the future") {
  const Scratch scratch;
  const Folder folder(scratch.path(), {.entries = 1});
  REQUIRE_FALSE(store(folder, 1));
  set_age(path_of(folder, key(1)), -600min);
  REQUIRE_FALSE(store(folder, 2));
  CHECK(files_in(scratch.path()) == std::set{path_of(folder, key(2))});
}

TEST_CASE("under the default caps, a store holds its own shard to a share of them and looks no further") {
  const Scratch scratch;
  const Folder folder(scratch.path());
  constexpr std::uint64_t share = cache::Caps{}.entries / 256;
  const auto in_shard = [](std::uint64_t shard, std::uint64_t i) {
    return cache::Key{.high = shard << 56, .low = i};
  };
  const auto shard_path = [&](std::uint64_t shard) {
    return path_of(folder, in_shard(shard, 0)).parent_path();
  };
  for (const std::uint64_t shard : {6, 7}) {
    fs::create_directory(shard_path(shard));
    for (std::uint64_t i = 0; i < share + 10; ++i) write_file(path_of(folder, in_shard(shard, i)), "old");
  }

  REQUIRE_FALSE(folder.store(in_shard(7, share + 10), "", "new"));
  CHECK(files_in(shard_path(7)).size() == share);
  CHECK(files_in(shard_path(6)).size() == share + 10);
}

TEST_CASE("the shares of several groups of shards add up to the cap") {
  const Scratch scratch;
  constexpr cache::Caps caps{.entries = 512};
  for (int i = 0; i < 700; ++i) REQUIRE_FALSE(Folder(scratch.path()).store(key(i), "", "x"));
  for (int i = 700; i < 720; ++i) REQUIRE_FALSE(Folder(scratch.path(), caps).store(key(i), "", "x"));
  CHECK(files_in(scratch.path()).size() == caps.entries);
}

TEST_CASE("the default path follows the environment") {
  const auto gives = [](const char* own, const char* xdg, const char* home,
                        const std::optional<fs::path>& path) {
    return Child([&] {
             ::clearenv();
             ::setenv("SHOAL_CACHE_DIR", own, 1);
             if (xdg != nullptr) ::setenv("XDG_CACHE_HOME", xdg, 1);
             if (home != nullptr) ::setenv("HOME", home, 1);
             return cache::default_path() == path;
           })
        .succeeded();
  };
  CHECK(gives("own", "/xdg", "/home", "own"));
  CHECK(gives("", "/xdg", "/home", "/xdg/shoal"));
  CHECK(gives("", "relative", "/home", "/home/.cache/shoal"));
  CHECK(gives("", nullptr, nullptr, std::nullopt));
}

}  // namespace
}  // namespace shoal::test
