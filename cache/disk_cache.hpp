// Bytes by key, on disk. Any number of processes may share a folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace shoal::cache {

/// A 128-bit hash of everything that the bytes depend on.
struct Key {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// Where one part ends and the next begins is hashed too.
  static Key of(std::span<const std::string_view> parts);
  [[nodiscard]] std::string hex() const;

  friend auto operator<=>(const Key&, const Key&) = default;
};

/// The most that a folder may hold. Both are capped, since clusters ration inodes as well as space.
struct Caps {
  std::uint64_t bytes = std::uint64_t{4} << 30;
  std::uint64_t entries = 128'000;
};

class Folder {
 public:
  explicit Folder(std::filesystem::path path, Caps caps = {});

  /// A folder in which nothing is ever changed, not even an entry's time of last use.
  /// It may be made of links, as the views of package managers are.
  static Folder read_only(std::filesystem::path path);

  /// The stored bytes. A missing, damaged, foreign or unreadable entry is a miss.
  /// For an unreadable one, `obstacle` is set to the reason.
  [[nodiscard]] std::optional<std::string> load(const Key& key, std::error_code* obstacle = nullptr) const;

  /// Replaces the entry in one step, making the folder if need be. The label is for people to read.
  /// Entries that have gone unused for longest make room, so that the folder stays within its caps.
  [[nodiscard]] std::error_code store(const Key& key, std::string_view label, std::string_view bytes) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool writable() const { return writable_; }

 private:
  std::filesystem::path path_;
  Caps caps_;
  bool writable_ = true;
};

/// $SHOAL_CACHE_DIR, else $XDG_CACHE_HOME/shoal, else $HOME/.cache/shoal; nothing if none is set.
std::optional<std::filesystem::path> default_path();

}  // namespace shoal::cache
