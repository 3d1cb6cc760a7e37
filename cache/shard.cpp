#include "shard.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "entry.hpp"

namespace shoal::cache {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code checked(int result) { return result < 0 ? last_error() : std::error_code{}; }

std::filesystem::path shard_path(const std::filesystem::path& folder, unsigned index) {
  // An empty path names no folder, and must not come to mean the working directory.
  return folder.empty() ? folder : folder / fmt::format("{:02x}", index);
}

bool make_folder(const std::filesystem::path& path, mode_t mode) {
  return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST;
}

// A cache holds code that will be run, so only its user may enter. create_directories takes no mode.
bool make_private_folders(const std::filesystem::path& folder) {
  if (make_folder(folder, S_IRWXU)) return true;
  return errno == ENOENT && folder.has_parent_path() && make_private_folders(folder.parent_path()) &&
         make_folder(folder, S_IRWXU);
}

std::error_code write_and_close(Descriptor& file, std::string_view bytes) {
  // Writing past this limit would not fail but end the process, with SIGXFSZ.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    return std::make_error_code(std::errc::file_too_large);
  }
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file.number(), bytes.data(), bytes.size()));
    if (written < 0) return last_error();
    bytes.remove_prefix(written);
  }
  // NFS reports a full quota only here. There is no fsync: the checksum catches what a crash leaves.
  return file.close();
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number), error_(checked(number)) {}

std::error_code Descriptor::close() {
  return number_ < 0 ? std::error_code{} : checked(::close(std::exchange(number_, -1)));
}

std::string entry_name(const Key& key) { return key.hex() + ".shoal"; }

Shard Shard::open(const std::filesystem::path& folder, unsigned index) {
  const std::filesystem::path path = shard_path(folder, index);
  return Shard(Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)));
}

Shard Shard::make(const std::filesystem::path& folder, unsigned index) {
  const std::filesystem::path path = shard_path(folder, index);
  // A shard takes its folder's mode, so that a folder which its owner opened to a team stays usable.
  struct stat status {};
  const bool made = make_private_folders(folder) && ::stat(folder.c_str(), &status) == 0 &&
                    make_folder(path, status.st_mode & ALLPERMS);
  return made ? open(folder, index) : Shard(Descriptor(-1));
}

std::error_code Shard::read(const std::string& name, std::string& bytes) const {
  bytes.clear();
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const Descriptor file(
      ::openat(directory_.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file.error()) return file.error();
  struct stat status {};
  if (::fstat(file.number(), &status) < 0) return last_error();
  if (!S_ISREG(status.st_mode) || std::cmp_greater(status.st_size, max_entry_bytes)) return {};

  bytes.resize(status.st_size);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.number(), &bytes[done], bytes.size() - done));
    if (count < 0) return last_error();
    if (count == 0) bytes.resize(done);
    done += count;
  }
  return {};
}

std::error_code Shard::replace(const std::string& name, std::string_view bytes) const {
  // Process ids repeat across the nodes and containers that share a folder; random numbers do not.
  std::uint64_t random = 0;
  if (::getentropy(&random, sizeof random) < 0) return last_error();
  const std::string temporary = fmt::format("{}.{:016x}.tmp", name, random);

  const int here = directory_.number();
  Descriptor file(::openat(here, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (file.error()) return file.error();
  const auto publish = [&] { return checked(::renameat(here, temporary.c_str(), here, name.c_str())); };

  std::error_code error = write_and_close(file, bytes);
  if (!error) error = publish();
  if (error == std::errc::is_a_directory) {
    // What the folder holds is not ours to delete. The slash spares a file that a rival has just put there.
    ::renameat(here, (name + '/').c_str(), here, fmt::format("{}.{:016x}.aside", name, random).c_str());
    error = publish();
  }
  if (error) ::unlinkat(here, temporary.c_str(), 0);
  return error;
}

void Shard::mark_used(const std::string& name) const {
  // Times of access are no guide: clusters mount with noatime, and backups read everything.
  ::utimensat(directory_.number(), name.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

}  // namespace shoal::cache
