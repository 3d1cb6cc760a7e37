#pragma once

#include "problem/problem.hpp"

namespace shoal::generator::cholesky {

inline constexpr auto zeros = flag_field("zeros");

extern const Operation potrf;
extern const Operation potrs;
extern const Operation posv;

}  // namespace shoal::generator::cholesky
