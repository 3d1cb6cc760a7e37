// Product kernels: the choice of their tiles.
#pragma once

#include <vector>

#include "config.hpp"

namespace shoal::generator {

Choice choose_tiling(const Problem& problem, const Target& target);

/// May repeat a configuration.
std::vector<Config> tiling_candidates(const Problem& problem, const Target& target);

/// That cover one system's C.
int tiles_of(const Problem& problem, const Tiling& tiling);

}  // namespace shoal::generator
