#pragma once

#ifdef __CUDACC__
#include "cuda_intrinsics.cuh"
#else
#include "host_intrinsics.cuh"
#endif
