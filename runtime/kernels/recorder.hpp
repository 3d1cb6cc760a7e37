#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace shoal::detail {

/// Keeps a manifest of the problems that any number of threads and processes plan.
class Recorder {
 public:
  /// Refuses a file that cannot be written, so that a long run does not end with nothing recorded.
  explicit Recorder(std::filesystem::path path);

  /// Appends the problem's line, unless the file has it.
  [[nodiscard]] std::error_code record(std::string_view problem) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace shoal::detail
