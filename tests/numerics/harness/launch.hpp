// Takes a batch to the device and its answers back, and holds the kernel to what it may touch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel.hpp"
#include "problem/operands.hpp"
#include "storage.hpp"
#include "system.hpp"

namespace shoal::test {

/// Finite, so that an x which should have been filled with NaN cannot pass by being left alone.
inline constexpr Value poison(-0x1.badp+40, 0x1.badp+41);
inline constexpr std::int32_t integer_poison = -0x5bad5bad;

/// What Cholesky is given for system k: a triangle of the matrix or of its factor, and junk where it must not
/// read.
Matrix given_triangle(const Problem& problem, const Matrix& a, Index k);

/// Everything about a launch that is not compiled in. The default is packed and aligned, with a separate x.
struct Placement {
  Spacing a = {};
  Spacing b = {};
  Spacing x = {};
  Spacing pivots = {};  // and of the other operands that have no layout
  bool in_place = false;
  bool info = true;
  bool failures = true;
};

std::string to_text(const Placement& placement);

bool can_solve_in_place(const Problem& problem);

/// Packed half of the time, as packed operands may take a path of their own.
Placement any_placement(const Problem& problem, Random& random);

/// What the operation does not return is left empty.
struct Answer {
  Matrix lu;  // or QR's factors, or Cholesky's with zeros in the other triangle
  Pivots pivots;
  Matrix x;
  std::optional<std::int32_t> info;
  std::map<generator::Slot, Matrix> extras;  // tau, det, sign, logarithm and rcond
};

bool same_bits(const Answer& left, const Answer& right);

/// Outputs start as poison, and so does what Cholesky must ignore. Fails if an input or any padding changed,
/// if the `failures` counter is wrong, or if the order in which the host runs threads makes a difference.
std::vector<Answer> launch(const Kernel& kernel, const Batch& batch, const Placement& placement);

}  // namespace shoal::test
