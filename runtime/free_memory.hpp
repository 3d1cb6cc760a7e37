#pragma once

#include <cstddef>

#include <shoal/engine.hpp>

namespace shoal::detail {

/// The bytes that could be allocated on an engine's device.
std::size_t free_bytes(Device device);

}  // namespace shoal::detail
