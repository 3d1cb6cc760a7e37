#include <doctest/doctest.h>
#include <sys/stat.h>

#include "scratch.hpp"
#include "support.hpp"
#include "upkeep.hpp"

namespace shoal::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cache::Folder;

/// Entries 0 to 5, each last used that many hours ago.
struct Filled {
  static constexpr int count = 6;
  Scratch scratch;
  Folder folder{scratch.path()};

  Filled() {
    for (int i = 0; i < count; ++i) {
      REQUIRE_FALSE(store(folder, i));
      set_age(path(i), i * 1h);
    }
  }

  [[nodiscard]] fs::path path(int i) const { return path_of(folder, key(i)); }

  [[nodiscard]] fs::path add_temporary(int i, std::chrono::minutes age) const {
    fs::path temporary = path(i) += ".0123456789abcdef.tmp";
    write_file(temporary, "half");
    set_age(temporary, age);
    return temporary;
  }
};

TEST_CASE_FIXTURE(Filled, "list gives labels, sizes and last uses, the most recent first, and changes none") {
  const fs::path temporary = add_temporary(0, 0min);
  CHECK(verify(folder).sound == count);
  const auto [items, error] = list(folder);
  CHECK_FALSE(error);
  REQUIRE(items.size() == count);
  for (int i = 0; i < count; ++i) {
    CHECK(items[i].path == path(i));
    CHECK(items[i].health == cache::Health::sound);
    CHECK(items[i].label == std::to_string(i));
    CHECK(items[i].bytes == fs::file_size(path(i)));
    CHECK((items[i].last_use == std::chrono::file_clock::to_sys(fs::last_write_time(path(i)))));
  }
}

TEST_CASE_FIXTURE(Filled, "verify tells damage from a later format, and removes only damage, when asked") {
  write_file(path(1), in_later_format(read_file(path(1))));
  write_file(path(2), read_file(path(0)));
  fs::resize_file(path(3), 100);
  fs::remove(path(4));
  REQUIRE(::mkfifo(path(4).c_str(), 0600) == 0);
  fs::remove(path(5));
  fs::create_symlink(path(0), path(5));

  for (const auto on_damage : {cache::OnDamage::report, cache::OnDamage::remove}) {
    const cache::Verdict verdict = verify(folder, on_damage);
    CHECK_FALSE(verdict.error);
    CHECK(verdict.sound == 1);
    CHECK(verdict.later_format == 1);
    CHECK(std::set(verdict.damaged.begin(), verdict.damaged.end()) ==
          std::set{path(2), path(3), path(4), path(5)});
  }
  CHECK(files_in(scratch.path()) == std::set{path(0), path(1)});
}

TEST_CASE_FIXTURE(Filled, "prune drops the least recently used until both caps hold") {
  REQUIRE(holds(folder, 5));
  const std::uint64_t dropped = fs::file_size(path(3)) + fs::file_size(path(4));
  const cache::Removal removal = prune(folder, {.entries = 4});
  CHECK_FALSE(removal.error);
  CHECK(removal.entries == 2);
  CHECK(removal.bytes == dropped);

  const std::uint64_t bytes = fs::file_size(path(5)) + fs::file_size(path(0)) + fs::file_size(path(1));
  CHECK(prune(folder, {.bytes = bytes}).entries == 1);
  CHECK(files_in(scratch.path()) == std::set{path(5), path(0), path(1)});
}

TEST_CASE_FIXTURE(Filled, "a huge file pushes out no entry") {
  fs::resize_file(path(0), std::uintmax_t{1} << 40);
  CHECK(prune(folder, {}).entries == 1);
  CHECK(verify(folder).sound == count - 1);
}

TEST_CASE_FIXTURE(Filled, "abandoned temporary files are swept, and one being written is not") {
  const fs::path abandoned = add_temporary(1, 2h);
  const fs::path live = add_temporary(2, 1min);
  SUBCASE("by prune") { CHECK(prune(folder, {}).temporaries == 1); }
  SUBCASE("by a store") { CHECK_FALSE((store(folder, 1) || store(folder, 2))); }
  CHECK_FALSE(fs::exists(abandoned));
  CHECK(fs::exists(live));
}

TEST_CASE_FIXTURE(Filled, "clear removes sound, damaged and temporary files alike") {
  const fs::path temporary = add_temporary(1, 0min);
  write_file(path(2), "");
  const cache::Removal removal = clear(folder);
  CHECK_FALSE(removal.error);
  CHECK(removal.entries == count);
  CHECK(removal.temporaries == 1);
  CHECK(files_in(scratch.path()).empty());
}

TEST_CASE("a missing folder is empty and stays missing; a file is no folder") {
  const Scratch scratch;
  const Folder folder(scratch.path() / "cache");
  CHECK(list(folder).items.empty());
  CHECK_FALSE((list(folder).error || verify(folder).error || prune(folder, {}).error || clear(folder).error));
  CHECK(fs::is_empty(scratch.path()));

  write_file(folder.path(), "");
  CHECK(list(folder).error == std::errc::not_a_directory);
  CHECK(clear(folder).error == std::errc::not_a_directory);
}

TEST_CASE("nothing that is not the cache's own is deleted or followed") {
  const Scratch scratch;
  const Folder elsewhere(scratch.path() / "elsewhere");
  const Folder folder(scratch.path() / "home", {.entries = 1});
  const std::string hex = "ab0123456789abcdef0123456789abcd";
  const std::string name = hex + ".shoal";
  const std::string foreign_files[] = {name,
                                       "cd/" + name,
                                       "deep/ab/" + name,
                                       "ab/" + hex,
                                       "ab/" + name + ".bak",
                                       "ab/" + name + ".tmp",
                                       "ab/x" + name,
                                       "ab/" + name + "/" + name,
                                       "ab/" + hex.substr(0, 31) + "D.shoal",
                                       "ef"};
  for (const std::string& foreign : foreign_files) {
    const fs::path path = folder.path() / foreign;
    fs::create_directories(path.parent_path());
    write_file(path, "mine");
    set_age(path, 100h);
  }
  REQUIRE_FALSE(store(elsewhere, 1));
  fs::create_directory_symlink(path_of(elsewhere, key(1)).parent_path(),
                               path_of(folder, key(1)).parent_path());
  const std::set<fs::path> before = files_in(scratch.path());

  CHECK(list(folder).items.empty());
  CHECK_FALSE(folder.load(key(1)));
  CHECK(store(folder, 1) == std::errc::not_a_directory);
  CHECK_FALSE((store(folder, 2) || store(folder, 3)));
  CHECK(verify(folder, cache::OnDamage::remove).damaged.empty());
  CHECK(prune(folder, {.entries = 0}).entries == 1);
  CHECK_FALSE(clear(folder).error);
  CHECK(files_in(scratch.path()) == before);
}

}  // namespace
}  // namespace shoal::test
