#pragma once

#include <stdexcept>
#include <string>

namespace shoal {

/// The one exception that Shoal throws. Its message names the cause and what would be right.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    invalid_argument,  ///< A bad descriptor or argument. Nothing was launched.
    unavailable,       ///< The machine lacks a driver, a GPU or a compiler.
    cache_miss,        ///< Cache-only mode found no kernel. The message gives the command that makes it.
    compilation,       ///< The compiler refused a kernel. The message holds its log.
    out_of_memory,     ///< The device or the host has no room, or the cap has none for a workspace.
    device,            ///< The driver reported a failure.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace shoal
