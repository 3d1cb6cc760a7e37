#pragma once

#include <string>

#include "variant.hpp"

namespace shoal::bench::dx {

/// The problem's kernel and cuSolverDx's routines, optimised together. Needs no GPU.
std::string make_cubin(const Variant& variant);

}  // namespace shoal::bench::dx
