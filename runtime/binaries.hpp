// Compiled kernels: from the disk cache where it has them, else from the compiler.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <shoal/engine.hpp>

#include "compiler.hpp"
#include "disk_cache.hpp"

namespace shoal::detail {

struct Binary {
  std::string bytes;
  Origin origin = Origin::compiler;
};

class Binaries {
 public:
  explicit Binaries(const EngineOptions& options);

  /// The problem's text only labels the entry. A folder that cannot be written is no error.
  [[nodiscard]] Binary obtain(const Compiler& compiler, const generator::Source& source,
                              std::string_view problem) const;

 private:
  std::optional<cache::Folder> folder_;
};

}  // namespace shoal::detail
