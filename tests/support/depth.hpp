// How much a test tries. Nearly all of its time goes into compiling kernels.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "device.hpp"

namespace shoal::test {

/// Whether SHOAL_TEST_SLOW is set, as it is for the tests that only `ctest -C slow` runs.
inline bool slow() { return std::getenv("SHOAL_TEST_SLOW") != nullptr; }

struct Depths {
  std::int64_t host;
  std::int64_t gpu;
  std::int64_t slow_host;
  std::int64_t slow_gpu;
};

inline std::int64_t by_depth(const Depths& counts) {
  if (slow()) return on_gpu() ? counts.slow_gpu : counts.slow_host;
  return on_gpu() ? counts.gpu : counts.host;
}

}  // namespace shoal::test
