#pragma once

#include <atomic>
#include <string>

#include <doctest/doctest.h>

namespace shoal::test {

inline std::atomic<bool> anything_skipped = false;

/// For a test case that finds, as it runs, that it cannot go on. Unless another case fails, the program then
/// exits with 77, which ctest shows as Skipped.
inline void skip(const std::string& reason) {
  MESSAGE("skipped: ", reason);
  anything_skipped = true;
}

}  // namespace shoal::test
