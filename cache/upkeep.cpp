#include "upkeep.hpp"

#include "eviction.hpp"
#include "shard.hpp"

namespace shoal::cache {
namespace {

std::error_code read_only() { return std::make_error_code(std::errc::read_only_file_system); }

/// Calls visit(file, decoded) for every entry that can be read, and returns the first fault.
template <class Visit>
std::error_code for_each_entry(const Folder& folder, const Visit& visit) {
  auto [files, fault] = survey(folder.path());
  std::string bytes;
  for (const File& file : files) {
    if (file.temporary) continue;
    const Shard shard = Shard::open(folder.path(), file.shard);
    const std::error_code error = shard.error() ? shard.error() : shard.read(file.name, bytes);
    if (!error) {
      const Decoded decoded = decode(bytes);
      const bool misplaced = decoded.health == Health::sound && entry_name(decoded.entry.key) != file.name;
      visit(file, misplaced ? Decoded{} : decoded);
    } else if (error != std::errc::no_such_file_or_directory && !fault) {
      fault = error;
    }
  }
  return fault;
}

Removal evict_from(const Folder& folder, const Policy& policy) {
  if (!folder.writable()) return {.error = read_only()};
  return evict(folder.path(), survey(folder.path()), policy);
}

}  // namespace

Listing list(const Folder& folder) {
  Listing listing;
  listing.error = for_each_entry(folder, [&](const File& file, const Decoded& decoded) {
    listing.items.push_back({.path = file.path_in(folder.path()),
                             .health = decoded.health,
                             .label = std::string(decoded.entry.label),
                             .bytes = file.bytes,
                             .last_use = file.modified});
  });
  return listing;
}

Verdict verify(const Folder& folder, OnDamage on_damage) {
  if (on_damage == OnDamage::remove && !folder.writable()) return {.error = read_only()};
  Verdict verdict;
  Removal removal;
  verdict.error = for_each_entry(folder, [&](const File& file, const Decoded& decoded) {
    switch (decoded.health) {
      case Health::sound: ++verdict.sound; break;
      case Health::later_format: ++verdict.later_format; break;
      case Health::damaged:
        verdict.damaged.push_back(file.path_in(folder.path()));
        if (on_damage == OnDamage::remove) discard(folder.path(), file, removal);
    }
  });
  if (!verdict.error) verdict.error = removal.error;
  return verdict;
}

Removal prune(const Folder& folder, const Caps& caps) { return evict_from(folder, {.caps = caps}); }

Removal clear(const Folder& folder) {
  return evict_from(folder, {.caps = {.bytes = 0, .entries = 0},
                             .abandoned = std::chrono::system_clock::time_point::max()});
}

}  // namespace shoal::cache
