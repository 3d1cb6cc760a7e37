#pragma once

#ifdef __CUDACC__
#include "base/cuda_intrinsics.cuh"
#else
#include "base/host_intrinsics.cuh"
#endif
