#include "kernels/tuning_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

#include "refuse.hpp"
#include "shard.hpp"

namespace shoal::detail {
namespace {

namespace fs = std::filesystem;
using cache::Descriptor;

constexpr std::uintmax_t max_file_bytes = 64 << 20;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

// The lock dies with its process. Its last holder replaced the file, so a waiter may wake with the old one.
Descriptor lock(const fs::path& path) {
  while (true) {
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (file.error()) throw std::system_error(file.error());
    // Some cluster file systems have no locks, and the replacement is whole without one.
    TEMP_FAILURE_RETRY(::flock(file.number(), LOCK_EX));
    struct stat locked {};
    struct stat current {};
    if (::fstat(file.number(), &locked) == 0 && ::stat(path.c_str(), &current) == 0 &&
        locked.st_ino == current.st_ino) {
      return file;
    }
  }
}

void replace(const fs::path& path, std::string_view text) {
  std::string temporary = path.string() + ".XXXXXX";
  Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (file.error()) throw std::system_error(file.error());
  try {
    fs::permissions(temporary, fs::status(path).permissions());
    std::ofstream stream(temporary, std::ios::binary);
    (stream << text).flush();
    check(stream.good() && ::fsync(file.number()) == 0);
    fs::rename(temporary, path);
  } catch (const std::system_error&) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

fs::path tuning_in(const fs::path& cache_folder) { return cache_folder / "tuning.txt"; }

std::vector<fs::path> tuning_paths(const Settings& settings) {
  std::vector<fs::path> paths;
  if (settings.tuning) paths.push_back(*settings.tuning);
  for (const fs::path& folder : settings.read_only_caches) paths.push_back(tuning_in(folder));
  if (settings.cache_dir) paths.push_back(tuning_in(*settings.cache_dir));
  return paths;
}

generator::Tuning read_tuning(const fs::path& path) {
  const std::string name = path.string();
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return {name, ""};
  if (error) refuse("{}: {}", name, error.message());
  if (!is_regular_file(status)) refuse("{}: not a regular file", name);
  // The size is asked of the open file, which a writer may replace but never changes.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) refuse("{}: {}", name, std::generic_category().message(errno));
  const auto bytes = static_cast<std::uintmax_t>(file.tellg());
  if (bytes > max_file_bytes) refuse("{}: at {} bytes, this is too large for a tuning file", name, bytes);
  std::string text(bytes, '\0');
  if (!file.seekg(0).read(text.data(), std::ssize(text))) refuse("{}: the file cannot be read", name);
  return {name, text};
}

generator::Tunings read_tunings(const Settings& settings,
                                const std::function<void(std::string_view)>& complain) {
  generator::Tunings tunings;
  for (const fs::path& path : tuning_paths(settings)) {
    try {
      tunings.stored.push_back(read_tuning(path));
    } catch (const Error& error) {
      complain(fmt::format("ignoring a tuning file: {}", error.what()));
    }
  }
  return tunings;
}

void store_tuning(const fs::path& path, std::span<const generator::TuningEntry> entries) {
  // What is not a tuning file is not even opened for writing.
  read_tuning(path);
  try {
    fs::create_directories(fs::absolute(path).parent_path());
    const Descriptor held = lock(path);
    generator::Tuning table = read_tuning(path);
    for (const generator::TuningEntry& entry : entries) table.set(entry);
    // Renaming over a link would replace it and leave its target stale.
    replace(fs::canonical(path), table.text());
  } catch (const std::system_error& error) {
    throw Error(Error::Kind::unavailable,
                fmt::format("cannot write the tuning file {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace shoal::detail
