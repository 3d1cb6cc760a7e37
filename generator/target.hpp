#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shoal::generator {

/// What every card gives a block without being asked.
inline constexpr int max_shared_bytes = 48 * 1024;

/// A GPU architecture, known by its name alone, so that kernels can be chosen and compiled with no GPU.
struct Target {
  int sm = 90;
  /// An H20 or an H800 has an H100's architecture, and a small part of its FP64 rate.
  bool may_be_cut_down = false;

  /// From "sm_90". Whether the compiler knows the architecture is the compiler's to say.
  static Target parse(std::string_view name);
  /// `card` is the driver's name for it.
  static Target of_card(int sm, std::string_view card);
  [[nodiscard]] std::string name() const;
  /// All that of_card can give for this architecture.
  [[nodiscard]] std::vector<Target> variants() const;

  /// The most shared memory that a block can ask for.
  [[nodiscard]] int shared_bytes() const;
  /// On a multiprocessor, as far as their shared memory goes.
  [[nodiscard]] int blocks_that_fit(int bytes) const;
  /// Other cards have them only for compatibility, if at all.
  [[nodiscard]] bool has_fp64_tensor_cores() const { return sm == 80 || sm == 90 || sm == 100; }
  /// Whether those are as quick as its FP32 units, and so can serve single precision too.
  [[nodiscard]] bool has_full_fp64_rate() const { return (sm == 80 || sm == 90) && !may_be_cut_down; }
  /// Whether all cards of the architecture take 32 times as long for FP64 as for FP32, or longer.
  [[nodiscard]] bool has_little_fp64() const { return !has_fp64_tensor_cores() && sm != 70; }

  friend bool operator==(const Target&, const Target&) = default;
};

}  // namespace shoal::generator
