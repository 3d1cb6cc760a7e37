#pragma once

#include <shoal/shoal.hpp>

namespace shoal::test {

/// The back end under test: a GPU if SHOAL_TEST_DEVICE is "cuda", else the host.
Device device();

inline bool on_gpu() { return !device().is_host(); }

}  // namespace shoal::test
