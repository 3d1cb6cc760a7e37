#pragma once

#include "problem/problem.hpp"

namespace shoal::generator {

/// Refuses an assembly or a mixed batch with anything that it cannot go with.
void check_options(const Problem& problem);

}  // namespace shoal::generator
