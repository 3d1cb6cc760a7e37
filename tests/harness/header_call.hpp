#pragma once

#include <optional>

#include "kernel.hpp"

namespace shoal::test {

/// A user's kernel that calls the problem's header. It gives each team a system of a plan's arguments, so
/// that it can stand in for that plan's kernel.
Recipe calling_header(const Problem& problem, std::optional<int> lanes = {});

}  // namespace shoal::test
