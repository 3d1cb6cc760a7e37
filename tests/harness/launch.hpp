// Takes a batch to the device and its answers back, and holds the kernel to what its signature lets it touch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel.hpp"
#include "storage.hpp"

namespace shoal::test {

/// Finite, so that an x which should have been filled with NaN cannot pass by being left alone.
inline constexpr Value poison(-0x1.badp+40, 0x1.badp+41);

/// Everything about a launch that is not compiled in. The default is packed and aligned, with separate
/// outputs.
struct Placement {
  /// For the operands in the order of the signature, and from the start again if there are too few.
  std::vector<Spacing> spacings = {};
  bool in_place = false;  // each output that can take the place of an input does
  bool info = true;
  bool failures = true;
};

std::string to_text(const Placement& placement);

bool can_work_in_place(const Problem& problem);

/// Packed half of the time, as packed operands may take a path of their own.
Placement any_placement(Random& random);

struct Answer {
  /// Factors are "a" wherever they went, with zeros outside their part. A system that is masked or of order 0
  /// has none.
  Operands outputs;
  std::optional<std::int32_t> info;

  const Matrix& operator[](std::string_view name) const { return outputs.at(name); }
};

bool same_bits(const Answer& left, const Answer& right);

struct Call {
  const Batch& batch;
  Placement placement;
};

/// Outputs start as poison, and so does what the operation must ignore. A system's mask is 1 unless it is
/// given one, and an optional operand is passed if the systems are given it. Fails if
///  - an input, any padding, or anything of a masked system changed;
///  - a failed system lost its input in place, or lacks NaN in a separate output;
///  - the `failures` counter is wrong;
///  - the order in which the host runs threads makes a difference.
std::vector<Answer> launch(const Kernel& kernel, const Batch& batch, const Placement& placement);

/// All with one Plan::run_all.
std::vector<std::vector<Answer>> launch_all(const Kernel& kernel, const std::vector<Call>& calls);

}  // namespace shoal::test
