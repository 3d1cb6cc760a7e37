#pragma once

#include <string>
#include <string_view>

namespace shoal::generator {

/// What every card gives a block without being asked.
inline constexpr int max_shared_bytes = 48 * 1024;

/// A GPU architecture, known by its name alone, so that kernels can be chosen and compiled with no GPU.
struct Target {
  int sm = 90;

  /// From "sm_90". Whether the compiler knows the architecture is the compiler's to say.
  static Target parse(std::string_view name);
  [[nodiscard]] std::string name() const;

  /// The most shared memory that a block can ask for.
  [[nodiscard]] int shared_bytes() const;
  /// On a multiprocessor, as far as their shared memory goes.
  [[nodiscard]] int blocks_that_fit(int bytes) const;
  /// Other cards have them only for compatibility, if at all.
  [[nodiscard]] bool has_fp64_tensor_cores() const { return sm == 80 || sm == 90 || sm == 100; }

  friend bool operator==(const Target&, const Target&) = default;
};

}  // namespace shoal::generator
