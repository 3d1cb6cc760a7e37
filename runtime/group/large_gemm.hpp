#pragma once

#include "members.hpp"

namespace shoal::detail::group {

Traffic run_large_gemm(Members& members, const LargeGemm& product, Stream stream);

}  // namespace shoal::detail::group
