#pragma once

#include <string>
#include <string_view>

namespace shoal::generator {

/// A GPU architecture, known by its name alone, so that kernels can be chosen and compiled with no GPU.
struct Target {
  int sm = 90;

  /// From "sm_90". Whether the compiler knows the architecture is the compiler's to say.
  static Target parse(std::string_view name);
  [[nodiscard]] std::string name() const;

  friend bool operator==(const Target&, const Target&) = default;
};

}  // namespace shoal::generator
