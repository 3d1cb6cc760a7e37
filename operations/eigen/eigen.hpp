#pragma once

#include "problem/problem.hpp"

namespace shoal::generator::eigen {

inline constexpr auto w = layout_field("w");
inline constexpr auto vectors = flag_field("vectors");

extern const Operation syev;

}  // namespace shoal::generator::eigen
