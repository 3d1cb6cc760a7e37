#pragma once

#include <string_view>

#include "measure.hpp"

namespace shoal::bench {

/// Adds each problem that the text expands to.
void add_cases(std::vector<Case>& cases, std::string_view problems, std::optional<std::int64_t> batch = {},
               std::int64_t parts = 1);

/// "solvers", "family", "spectral", "banded" or "blas", or with no name all of them. No case comes twice.
std::vector<Case> suite_of(std::string_view name);

}  // namespace shoal::bench
