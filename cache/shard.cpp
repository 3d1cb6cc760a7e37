#include "shard.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>

#include "entry.hpp"

namespace shoal::cache {
namespace {

// In these patterns, # stands for a hexadecimal digit.
constexpr std::string_view entry_pattern = "################################.shoal";
constexpr std::string_view temporary_pattern = "################################.shoal.################.tmp";

bool matches(std::string_view name, std::string_view pattern) {
  return std::equal(name.begin(), name.end(), pattern.begin(), pattern.end(), [](char c, char wanted) {
    return wanted == '#' ? (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') : c == wanted;
  });
}

std::chrono::system_clock::time_point time_of(const timespec& time) {
  // A file can carry any date, but the clock's nanoseconds overflow in 2262.
  constexpr std::time_t latest = 9'000'000'000;
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(time.tv_sec, 0, latest)) +
         std::chrono::nanoseconds(time.tv_nsec);
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code checked(int result) { return result < 0 ? last_error() : std::error_code{}; }

std::string shard_name(unsigned index) { return fmt::format("{:02x}", index); }

std::filesystem::path shard_path(const std::filesystem::path& folder, unsigned index) {
  // An empty path names no folder, and must not come to mean the working directory.
  return folder.empty() ? folder : folder / shard_name(index);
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

std::filesystem::path File::path_in(const std::filesystem::path& folder) const {
  return shard_path(folder, shard) / name;
}

Shard Shard::open(const std::filesystem::path& folder, unsigned index, Links links) {
  const int link_flag = links == Links::refused ? O_NOFOLLOW : 0;
  const std::filesystem::path path = shard_path(folder, index);
  return {index, Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | link_flag | O_CLOEXEC)), link_flag};
}

Shard Shard::make(const std::filesystem::path& folder, unsigned index) {
  const std::filesystem::path path = shard_path(folder, index);
  // A shard takes its folder's mode, so that a folder which its owner opened to a team stays usable.
  struct stat status {};
  const bool made = make_private_folders(folder) && ::stat(folder.c_str(), &status) == 0 &&
                    make_folder(path, status.st_mode & ALLPERMS);
  return made ? open(folder, index) : Shard(index, Descriptor(-1));
}

std::error_code Shard::read(const std::string& name, std::string& bytes) const {
  bytes.clear();
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const Descriptor file(
      ::openat(directory_.number(), name.c_str(), O_RDONLY | link_flag_ | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file.error() == std::errc::too_many_symbolic_link_levels) return {};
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
  // Only those who may write an entry can mark it as used, so a team's umask decides for its group.
  Descriptor file(::openat(here, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0664));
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

std::error_code Shard::remove(const std::string& name) const {
  return checked(::unlinkat(directory_.number(), name.c_str(), 0));
}

std::error_code Shard::scan(std::vector<File>& files) const {
  // A listing closes its descriptor, so it gets one of its own.
  const int number = ::openat(directory_.number(), ".", O_RDONLY | O_CLOEXEC);
  if (number < 0) return last_error();
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(number), &::closedir);
  if (!listing) {
    const Descriptor unused(number);
    return last_error();
  }

  const std::string prefix = shard_name(index_);
  while (true) {
    errno = 0;
    const dirent* item = ::readdir(listing.get());
    if (item == nullptr) return errno == 0 ? std::error_code{} : last_error();
    const std::string_view name = item->d_name;
    const bool temporary = matches(name, temporary_pattern);
    if (!name.starts_with(prefix) || !(temporary || matches(name, entry_pattern))) continue;
    struct stat status {};
    if (::fstatat(number, item->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
      if (errno == ENOENT || errno == ESTALE) continue;
      return last_error();
    }
    if (S_ISDIR(status.st_mode)) continue;
    files.push_back({.shard = index_,
                     .name = std::string(name),
                     .temporary = temporary,
                     .bytes = static_cast<std::uint64_t>(status.st_size),
                     .modified = time_of(status.st_mtim)});
  }
}

}  // namespace shoal::cache
