// The files of a cache folder. Entries are spread over 256 subfolders, the shards, by their key's first byte:
//
//   3f/3f09...c2.shoal                    an entry; its time of modification is its last use
//   3f/3f09...c2.shoal.<16 digits>.tmp    an entry being written
//
// Only a file with such a name, in the shard that it begins with, is the cache's own.
// All access goes through the shard's descriptor and, unless it only reads, follows no link, so nothing can
// lead a change out of the folder.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "disk_cache.hpp"

namespace shoal::cache {

/// Owns the result of a call such as open(), and remembers why it failed.
class Descriptor {
 public:
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)), error_(other.error_) {}
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::error_code error() const { return error_; }
  std::error_code close();

 private:
  int number_;
  std::error_code error_;
};

constexpr unsigned shard_count = 256;

constexpr unsigned shard_of(const Key& key) { return static_cast<unsigned>(key.high >> 56); }

std::string entry_name(const Key& key);

/// One of the cache's own files.
struct File {
  unsigned shard = 0;
  std::string name = {};
  bool temporary = false;
  std::uint64_t bytes = 0;
  std::chrono::system_clock::time_point modified = {};

  [[nodiscard]] std::filesystem::path path_in(const std::filesystem::path& folder) const;
};

enum class Links { refused, followed };

class Shard {
 public:
  static Shard open(const std::filesystem::path& folder, unsigned index, Links links = Links::refused);
  /// Opens the shard, first making it and the folders above it if need be.
  static Shard make(const std::filesystem::path& folder, unsigned index);

  /// Why the shard could not be opened. The other members need an open one.
  [[nodiscard]] std::error_code error() const { return directory_.error(); }

  /// What is not a plain file of a possible size reads as empty.
  [[nodiscard]] std::error_code read(const std::string& name, std::string& bytes) const;
  [[nodiscard]] std::error_code replace(const std::string& name, std::string_view bytes) const;
  void mark_used(const std::string& name) const;
  [[nodiscard]] std::error_code remove(const std::string& name) const;
  /// Appends the cache's own files, without opening any.
  [[nodiscard]] std::error_code scan(std::vector<File>& files) const;

 private:
  Shard(unsigned index, Descriptor directory, int link_flag = 0)
      : index_(index), directory_(std::move(directory)), link_flag_(link_flag) {}

  unsigned index_;
  Descriptor directory_;
  int link_flag_;
};

}  // namespace shoal::cache
