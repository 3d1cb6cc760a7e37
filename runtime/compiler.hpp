#pragma once

#include <memory>
#include <string>

#include "emit.hpp"
#include "target.hpp"

namespace shoal::detail {

/// Turns emitted source into a binary for one kind of device.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// What the binaries run on: an architecture, or "host".
  [[nodiscard]] virtual std::string device() const = 0;
  /// The compiler's name and version, on one line.
  [[nodiscard]] virtual std::string version() const = 0;
  /// Whatever else shapes a binary, beside its source.
  [[nodiscard]] virtual std::string settings() const = 0;
  [[nodiscard]] virtual std::string compile(const generator::Source& source) const = 0;
};

std::unique_ptr<Compiler> make_nvrtc_compiler(const generator::Target& target);
std::unique_ptr<Compiler> make_host_compiler();

}  // namespace shoal::detail
