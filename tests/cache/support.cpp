#include "support.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <csignal>
#include <cstring>
#include <utility>

namespace shoal::test {
namespace {

// Being noexcept, it keeps an exception from carrying a child back into the test runner.
[[noreturn]] void run_and_exit(const std::function<bool()>& body) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::_exit(body() ? 0 : 1);
}

}  // namespace

cache::Key key(int i) {
  const std::string text = std::to_string(i);
  const std::string_view parts[] = {text};
  return cache::Key::of(parts);
}

std::string payload(int i) { return std::string(1000 + i % 7 * 9000, static_cast<char>(i)) + key(i).hex(); }

std::error_code store(const cache::Folder& folder, int i) {
  return folder.store(key(i), std::to_string(i), payload(i));
}

bool holds(const cache::Folder& folder, int i) { return folder.load(key(i)) == payload(i); }

std::filesystem::path path_of(const cache::Folder& folder, const cache::Key& key) {
  return folder.path() / key.hex().substr(0, 2) / (key.hex() + ".shoal");
}

std::set<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  for (const auto& item : std::filesystem::recursive_directory_iterator(folder)) {
    if (!is_directory(item.symlink_status())) files.insert(item.path());
  }
  return files;
}

void set_age(const std::filesystem::path& file, std::chrono::minutes age) {
  last_write_time(file, std::filesystem::file_time_type::clock::now() - age);
}

std::string resealed(std::string bytes) {
  const XXH64_hash_t checksum = XXH3_64bits(bytes.data() + 16, bytes.size() - 16);
  std::memcpy(bytes.data() + 8, &checksum, sizeof checksum);
  return bytes;
}

std::string in_later_format(std::string bytes) {
  ++bytes[16];
  return resealed(std::move(bytes));
}

Child::Child(const std::function<bool()>& body) : pid_(::fork()) {
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid_ == 0) run_and_exit(body);
}

Child::~Child() {
  if (pid_ > 0) kill();
}

bool Child::succeeded() { return wait() == 0; }

bool Child::kill() {
  ::kill(pid_, SIGKILL);
  const int status = wait();
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

int Child::wait() {
  int status = -1;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

}  // namespace shoal::test
