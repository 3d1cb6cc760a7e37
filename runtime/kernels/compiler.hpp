#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emit/emit.hpp"
#include "target.hpp"

namespace shoal::detail {

/// Turns emitted source into a binary for one kind of device.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// What the binaries run on: an architecture, or "host".
  [[nodiscard]] virtual std::string device() const = 0;
  /// The compiler's name and version, on one line. Throws if the device could not load what it makes.
  [[nodiscard]] virtual std::string version() const = 0;
  /// What that will be, if it can be told more quickly. It may be a version that could not compile for the
  /// device.
  [[nodiscard]] virtual std::optional<std::string> likely_version() const { return {}; }
  /// Every version whose binaries the device runs, newest first, for where nothing can be compiled.
  [[nodiscard]] virtual std::vector<std::string> usable_versions() const = 0;
  /// What `shoal warm` needs to make one of those, if its default may not do: "NAME set to ...".
  [[nodiscard]] virtual std::string warming_needs() const { return {}; }
  /// Whatever else shapes a binary, beside its source.
  [[nodiscard]] virtual std::string settings() const = 0;
  [[nodiscard]] virtual std::string compile(const generator::Source& source) const = 0;
};

/// `driver_major` is the CUDA generation of the driver that will load the cubins; 0 where none will. For
/// tests, the target's kernels can be made to run on another `card`.
std::unique_ptr<Compiler> make_nvrtc_compiler(const generator::Target& target, int driver_major = 0,
                                              const std::optional<generator::Target>& card = {});
std::unique_ptr<Compiler> make_host_compiler();

}  // namespace shoal::detail
