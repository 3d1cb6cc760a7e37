// The --device and --arch options.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <shoal/engine.hpp>

#include "target.hpp"

namespace shoal::command {

/// From "host", "cuda" or "cuda:N"; nothing for "auto".
std::optional<Device> parse_device(std::string_view text);

std::string device_text(Device device);

/// With no device given: a GPU if there is one, else the host, with a note that says why.
Engine open_engine(std::optional<Device> device);

/// The named architecture, or else the GPU's.
generator::Target find_target(const std::optional<std::string>& arch);

}  // namespace shoal::command
