#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "call.h"
#include "reference.hpp"

namespace shoal::test {

using reference::Matrix;
using Pivots = std::vector<std::int32_t>;

/// A call with seeded data in its block, before or after it is made. Where the routine reports singular
/// systems, some have a column of zeros.
struct Trial {
  /// Takes the routine, its type, options and sizes, and lays out the rest.
  explicit Trial(const Call& shape);

  [[nodiscard]] Type type() const { return static_cast<Type>(call.type); }
  [[nodiscard]] int order() const { return call.right != 0 ? call.n : call.m; }
  [[nodiscard]] std::string name() const;
  /// What the call asks for, apart from its layouts.
  [[nodiscard]] generator::Problem problem() const;

  [[nodiscard]] Matrix a(int system) const;
  [[nodiscard]] Matrix b(int system) const;
  [[nodiscard]] Pivots pivots(int system) const;
  [[nodiscard]] int info(int system) const;
  /// The block with zeros for all that the call may write.
  [[nodiscard]] std::string without_outputs() const;

  Call call;
  std::string block;
  reference::Batch systems;
};

/// Every routine that cuBLAS has. On a GPU each comes in every type and option, at more orders.
std::vector<Trial> cublas_trials();

/// Holds a trial's results to the reference's pivots, info and ratios.
void check_outcome(const Trial& before, const Trial& after);

}  // namespace shoal::test
