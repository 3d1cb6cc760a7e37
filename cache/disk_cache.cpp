#include "disk_cache.hpp"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "entry.hpp"
#include "eviction.hpp"
#include "shard.hpp"

namespace shoal::cache {
namespace {

std::filesystem::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Folder::Folder(std::filesystem::path path, Caps caps) : path_(std::move(path)), caps_(caps) {}

Folder Folder::read_only(std::filesystem::path path) {
  Folder folder(std::move(path));
  folder.writable_ = false;
  return folder;
}

std::optional<std::string> Folder::load(const Key& key, std::error_code* obstacle) const {
  const Shard shard = Shard::open(path_, shard_of(key), writable_ ? Links::refused : Links::followed);
  const std::string name = entry_name(key);
  std::string bytes;
  if (const std::error_code error = shard.error() ? shard.error() : shard.read(name, bytes)) {
    if (obstacle != nullptr && error != std::errc::no_such_file_or_directory) *obstacle = error;
    return std::nullopt;
  }
  const auto [health, entry] = decode(bytes);
  if (health != Health::sound || entry.key != key) return std::nullopt;
  if (writable_) shard.mark_used(name);
  return std::string(entry.payload);
}

std::error_code Folder::store(const Key& key, std::string_view label, std::string_view bytes) const {
  if (!writable_) return std::make_error_code(std::errc::read_only_file_system);
  const std::string encoded = encode({.key = key, .label = label, .payload = bytes});
  if (encoded.size() > max_entry_bytes) return std::make_error_code(std::errc::file_too_large);
  if (encoded.size() > caps_.bytes || caps_.entries == 0) return {EDQUOT, std::generic_category()};

  const Shard shard = Shard::make(path_, shard_of(key));
  if (shard.error()) return shard.error();
  if (const std::error_code error = shard.replace(entry_name(key), encoded)) return error;
  // Evicting after the write keeps the cap among racing writers: the last of them sees every entry.
  make_room(path_, caps_, key);
  return {};
}

std::optional<std::filesystem::path> default_path() {
  if (auto own = from_environment("SHOAL_CACHE_DIR"); !own.empty()) return own;
  // The XDG specification has a relative path ignored.
  if (const auto xdg = from_environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "shoal";
  if (const auto home = from_environment("HOME"); !home.empty()) return home / ".cache" / "shoal";
  return std::nullopt;
}

}  // namespace shoal::cache
