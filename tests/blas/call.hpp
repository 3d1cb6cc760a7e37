// One batch of a gemv, gemm or trsm: its numbers, its trip to the device, and BLAS's verdict on the answer.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "kernel.hpp"
#include "storage.hpp"

namespace shoal::test {

/// A, the other input, and the output before the call, each as it is stored.
using Triple = std::array<Matrix, 3>;

struct BlasCall {
  /// Where an operand is shared, the first system's counts.
  std::vector<Triple> systems;
  std::optional<Value> alpha = {};
  std::optional<Value> beta = {};
  std::array<Spacing, 3> spacings = {};
  bool in_place = false;
};

Matrix of_nan(const Matrix& shape);

/// Random entries, with well-conditioned triangles. All that must not be read is NaN.
BlasCall any_systems(const Problem& problem, Index count, Random& random);
/// And any scalars, strides and alignments.
BlasCall any_call(const Problem& problem, Index count, Random& random);

/// The outputs of each call, all given to one run_all. Fails if an input or any padding changed, or if the
/// order in which the host runs threads makes a difference.
std::vector<std::vector<Matrix>> launch_all(const Kernel& kernel, const std::vector<BlasCall>& calls);

/// Launches the calls, and fails at the first answer that is not BLAS's to within its rounding errors.
void verify_all(const Kernel& kernel, const std::vector<BlasCall>& calls);

/// Any layouts for a problem's operands, and any of its candidate configurations.
Recipe any_recipe(Problem problem, Random& random);

/// The problems that the texts expand to.
Recipes recipes_of(std::initializer_list<std::string_view> texts);

}  // namespace shoal::test
