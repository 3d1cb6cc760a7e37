// Product kernels: the choice of their tiles.
#pragma once

#include <vector>

#include "method/config.hpp"

namespace shoal::generator {

/// Copies that are on their way wait in the L1 cache, which has what shared memory leaves. A kernel that is
/// bound by memory therefore takes only this much of the most shared memory that it could.
inline constexpr int sparing_percent = 70;

Choice choose_tiling(const Problem& problem, const Target& target);

/// May repeat a configuration.
std::vector<Config> tiling_candidates(const Problem& problem, const Target& target);

/// That cover one system's C.
int tiles_of(const Problem& problem, const Tiling& tiling);

}  // namespace shoal::generator
