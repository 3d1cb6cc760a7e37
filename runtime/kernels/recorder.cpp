#include "kernels/recorder.hpp"

#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>

#include "refuse.hpp"
#include "words.hpp"

namespace shoal::detail {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

File open_to_append(const std::filesystem::path& path) { return File(std::fopen(path.c_str(), "a+e")); }

std::error_code last_error() { return {errno, std::generic_category()}; }

// The lock dies with its process, and makes appending safe on NFS. One that is held for long belongs to a
// process that has been stopped, and a repeated line does less harm than waiting for it.
void try_to_lock(std::FILE* file) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

Recorder::Recorder(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code ignored;
  if (std::filesystem::is_other(path_, ignored))
    refuse("SHOAL_RECORD is {}, which is not a file", path_.string());
  if (!open_to_append(path_)) {
    refuse("SHOAL_RECORD is {}, which cannot be written: {}", path_.string(), last_error().message());
  }
}

std::error_code Recorder::record(std::string_view problem) const {
  const File file = open_to_append(path_);
  if (!file) return last_error();
  try_to_lock(file.get());

  std::string text;
  std::array<char, 4096> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get()))
    text.append(piece.data(), size);
  const auto lines = generator::split(text, "\r\n");
  if (std::ranges::find(lines, problem) != lines.end()) return {};

  const std::string line = fmt::format("{}{}\n", lines.back().empty() ? "" : "\n", problem);
  if (std::fputs(line.c_str(), file.get()) < 0 || std::fflush(file.get()) != 0) return last_error();
  return {};
}

}  // namespace shoal::detail
