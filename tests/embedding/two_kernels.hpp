#pragma once

#include <cstdint>

#include <shoal/shoal.hpp>

#include "problem/problem.hpp"

namespace shoal::test {

/// An operation that the library lacks, whose method has two kernels. It solves Systems of order n without
/// pivoting: the first kernel eliminates, and hands the triangle to the second, which substitutes.
struct TwoKernels {
  static constexpr int n = 3;
  static constexpr std::int64_t handed_bytes = sizeof(double) * n * (n + 1);

  static generator::Problem problem();
  static Plan plan(const Engine& engine);
};

}  // namespace shoal::test
