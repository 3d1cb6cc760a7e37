// A group of one GPU, against the link that feeds it and against cuBLAS.
#pragma once

#include "report.hpp"

namespace shoal::bench {

/// Prints the times, and returns them. It pins 18 GiB of host memory.
Figures report_group();

}  // namespace shoal::bench
