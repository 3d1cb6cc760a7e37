#include "disk_cache.hpp"

#include <cstdlib>
#include <utility>

#include "entry.hpp"
#include "shard.hpp"

namespace shoal::cache {
namespace {

std::filesystem::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Folder::Folder(std::filesystem::path path) : path_(std::move(path)) {}

std::optional<std::string> Folder::load(const Key& key) const {
  const Shard shard = Shard::open(path_, shard_of(key));
  const std::string name = entry_name(key);
  std::string bytes;
  if (shard.error() || shard.read(name, bytes)) return std::nullopt;
  const auto [health, entry] = decode(bytes);
  if (health != Health::sound || entry.key != key) return std::nullopt;
  shard.mark_used(name);
  return std::string(entry.payload);
}

std::error_code Folder::store(const Key& key, std::string_view label, std::string_view bytes) const {
  const std::string encoded = encode({.key = key, .label = label, .payload = bytes});
  if (encoded.size() > max_entry_bytes) return std::make_error_code(std::errc::file_too_large);
  const Shard shard = Shard::make(path_, shard_of(key));
  if (shard.error()) return shard.error();
  return shard.replace(entry_name(key), encoded);
}

std::optional<std::filesystem::path> default_path() {
  if (auto own = from_environment("SHOAL_CACHE_DIR"); !own.empty()) return own;
  // The XDG specification has a relative path ignored.
  if (const auto xdg = from_environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "shoal";
  if (const auto home = from_environment("HOME"); !home.empty()) return home / ".cache" / "shoal";
  return std::nullopt;
}

}  // namespace shoal::cache
