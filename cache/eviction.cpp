#include "eviction.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>

#include "entry.hpp"

namespace shoal::cache {
namespace {

// A smaller share would fill by chance long before the folder does.
constexpr std::uint64_t least_share_of_entries = 256;

// A file or a link in a shard's place is somebody else's.
bool is_no_shard(std::error_code error) {
  return error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
}

}  // namespace

Survey survey(const std::filesystem::path& folder, unsigned first_shard, unsigned shards) {
  Survey result;
  if (std::filesystem::is_regular_file(folder, result.error)) {
    return {.error = std::make_error_code(std::errc::not_a_directory)};
  }
  if (result.error == std::errc::no_such_file_or_directory) return {};

  for (unsigned index = first_shard; index < first_shard + shards; ++index) {
    const Shard shard = Shard::open(folder, index);
    if (is_no_shard(shard.error())) continue;
    const std::error_code error = shard.error() ? shard.error() : shard.scan(result.files);
    if (!result.error) result.error = error;
  }
  // Names break ties, so that processes which evict at the same time choose the same files.
  std::sort(result.files.begin(), result.files.end(), [](const File& a, const File& b) {
    return std::tie(a.modified, a.name) > std::tie(b.modified, b.name);
  });
  return result;
}

void discard(const std::filesystem::path& folder, const File& file, Removal& removal) {
  const Shard shard = Shard::open(folder, file.shard);
  const std::error_code error = shard.error() ? shard.error() : shard.remove(file.name);
  if (!error) {
    ++(file.temporary ? removal.temporaries : removal.entries);
    removal.bytes += file.bytes;
  } else if (error != std::errc::no_such_file_or_directory && !removal.error) {
    removal.error = error;
  }
}

Removal evict(const std::filesystem::path& folder, const Survey& surveyed, const Policy& policy) {
  Removal removal{.error = surveyed.error};
  Caps room = policy.caps;
  for (const File& file : surveyed.files) {
    if (file.temporary) {
      if (file.modified < policy.abandoned) discard(folder, file, removal);
    } else if (file.bytes > max_entry_bytes) {
      // It can never be read, and must not push out those that can.
      discard(folder, file, removal);
    } else if (room.entries > 0 && file.bytes <= room.bytes) {
      room.bytes -= file.bytes;
      --room.entries;
    } else {
      room.entries = 0;
      discard(folder, file, removal);
    }
  }
  return removal;
}

void make_room(const std::filesystem::path& folder, const Caps& caps, const Key& stored) {
  unsigned groups = shard_count;
  while (groups > 1 &&
         (caps.entries / groups < least_share_of_entries || caps.bytes / groups < max_entry_bytes)) {
    groups /= 2;
  }
  const unsigned shards = shard_count / groups;
  Survey group = survey(folder, shard_of(stored) / shards * shards, shards);

  // The new entry is the most recent, whatever the clocks of other machines wrote on theirs.
  const std::string name = entry_name(stored);
  std::stable_partition(group.files.begin(), group.files.end(),
                        [&](const File& file) { return file.name == name; });
  evict(folder, group, {.caps = {.bytes = caps.bytes / groups, .entries = caps.entries / groups}});
}

}  // namespace shoal::cache
