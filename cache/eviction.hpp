// Which files go when a folder is over its caps.
#pragma once

#include <chrono>
#include <filesystem>
#include <system_error>
#include <vector>

#include "disk_cache.hpp"
#include "shard.hpp"
#include "upkeep.hpp"

namespace shoal::cache {

struct Survey {
  std::vector<File> files = {};  ///< The most recently used first.
  std::error_code error = {};    ///< The first fault. The other shards are still surveyed.
};

Survey survey(const std::filesystem::path& folder, unsigned first_shard = 0, unsigned shards = shard_count);

struct Policy {
  Caps caps = {};
  /// Temporary files from before this time are abandoned. The margin allows for clocks that disagree.
  std::chrono::system_clock::time_point abandoned = std::chrono::system_clock::now() - std::chrono::hours(1);
};

/// Keeps the surveyed entries, in order, until one does not fit the caps, and removes the rest.
Removal evict(const std::filesystem::path& folder, const Survey& surveyed, const Policy& policy);

/// Removes one file and counts it. That another process got there first is no fault.
void discard(const std::filesystem::path& folder, const File& file, Removal& removal);

/// Holds a group of shards around a new entry to the group's share of the caps. Keys spread evenly, so this
/// bounds the whole folder and is nearly least-recently-used, yet looks at only some hundreds of files and
/// needs no tally that a killed process could leave wrong. Under small caps the group is the whole folder.
void make_room(const std::filesystem::path& folder, const Caps& caps, const Key& stored);

}  // namespace shoal::cache
