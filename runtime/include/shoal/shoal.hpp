// Shoal: linear algebra on batches of small matrices, by kernels generated for the exact problem.
#pragma once

#include <string_view>

#include <shoal/arguments.hpp>
#include <shoal/buffer.hpp>
#include <shoal/descriptors.hpp>
#include <shoal/engine.hpp>
#include <shoal/error.hpp>
#include <shoal/group.hpp>
#include <shoal/plan.hpp>
#include <shoal/stream.hpp>

namespace shoal {

/// The library's version, as "major.minor.patch".
std::string_view version();

}  // namespace shoal
