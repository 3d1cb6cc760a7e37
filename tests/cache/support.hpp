#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "disk_cache.hpp"

namespace shoal::test {

/// Entry number i: any process can tell whether what it loaded is right.
cache::Key key(int i);
std::string payload(int i);
std::error_code store(const cache::Folder& folder, int i);
bool holds(const cache::Folder& folder, int i);

/// Where the folder's layout puts an entry.
std::filesystem::path path_of(const cache::Folder& folder, const cache::Key& key);

/// Everything below a folder that is not itself a folder. Links are not followed.
std::set<std::filesystem::path> files_in(const std::filesystem::path& folder);

void set_age(const std::filesystem::path& file, std::chrono::minutes age);

/// The bytes of an entry with their checksum made right again.
std::string resealed(std::string bytes);
std::string in_later_format(std::string bytes);

/// A forked process. It is killed if nobody waited for it.
class Child {
 public:
  explicit Child(const std::function<bool()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits, and says whether the body returned true.
  bool succeeded();
  /// Kills, and says whether the body was still running.
  bool kill();

 private:
  int wait();

  pid_t pid_;
};

}  // namespace shoal::test
