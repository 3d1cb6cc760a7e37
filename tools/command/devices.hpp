// The --device and --arch options.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <shoal/group.hpp>

#include "target.hpp"

namespace shoal::command {

/// From "host", "cuda" or "cuda:N"; nothing for "auto".
std::optional<Device> parse_device(std::string_view text);

/// From one of those, or several with commas between; none for "auto".
std::vector<Device> parse_devices(std::string_view text);

std::string device_text(Device device);

/// With no device given: a GPU if there is one, else the host, with a note that says why.
Group open_group(const std::vector<Device>& devices);

/// The named architecture, or else the GPU's.
generator::Target find_target(const std::optional<std::string>& arch);

}  // namespace shoal::command
