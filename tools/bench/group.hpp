// A group of one GPU, against the link that feeds it and against cuBLAS.
#pragma once

namespace shoal::bench {

/// Prints the times, and returns whether every result was right. It pins 18 GiB of host memory.
bool report_group();

}  // namespace shoal::bench
