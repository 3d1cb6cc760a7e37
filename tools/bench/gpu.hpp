// Timing on the GPU's own clock.
#pragma once

#include <cstddef>
#include <functional>

#include <cuda_runtime_api.h>

namespace shoal::bench {

void check(cudaError_t result);

/// Queued on the default stream, as all of the benchmark's work is.
void copy_on_device(void* to, const void* from, std::size_t bytes);

/// The median of `repeats` timings of `work`, after one to warm up. `prepare` runs before each, untimed. Both
/// get the repeat's number. Everything is queued before anything is awaited, so the GPU does not wait for the
/// host.
double median_seconds(int repeats, const std::function<void(int)>& prepare,
                      const std::function<void(int)>& work);

}  // namespace shoal::bench
