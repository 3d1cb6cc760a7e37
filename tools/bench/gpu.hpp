#pragma once

#include <stdexcept>

#include <cuda_runtime_api.h>

namespace shoal::bench {

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

}  // namespace shoal::bench
