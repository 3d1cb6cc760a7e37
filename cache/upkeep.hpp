// Looking after a whole cache folder, even while other processes use it.
//
// These functions touch only the cache's own files (see shard.hpp), whatever folder they are given. A missing
// folder is an empty one. They carry on past a fault, and return the first in `error`.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "disk_cache.hpp"
#include "entry.hpp"

namespace shoal::cache {

struct Item {
  std::filesystem::path path = {};
  Health health = Health::damaged;
  std::string label = {};   ///< Empty unless sound.
  std::uint64_t bytes = 0;  ///< Of the file.
  std::chrono::system_clock::time_point last_use = {};
};

struct Listing {
  std::vector<Item> items = {};  ///< The most recently used first.
  std::error_code error = {};
};

/// Reads and checks every entry, which does not count as using it.
Listing list(const Folder& folder);

/// What was removed.
struct Removal {
  std::uint64_t entries = 0;
  std::uint64_t temporaries = 0;
  std::uint64_t bytes = 0;
  std::error_code error = {};
};

enum class OnDamage { report, remove };

struct Verdict {
  std::uint64_t sound = 0;
  std::uint64_t later_format = 0;  ///< Intact, but written by a newer version.
  std::vector<std::filesystem::path> damaged = {};
  std::error_code error = {};
};

Verdict verify(const Folder& folder, OnDamage on_damage = OnDamage::report);

/// Removes abandoned temporary files, and the least recently used entries until the rest fit the caps.
Removal prune(const Folder& folder, const Caps& caps);

/// Removes every entry and temporary file.
Removal clear(const Folder& folder);

}  // namespace shoal::cache
