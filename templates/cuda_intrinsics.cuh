// Everything that the kernels ask of the GPU. host_intrinsics.cuh has a twin of each function.
// Every lane of a warp takes part in each shuffle, vote and barrier.
#pragma once

#define SHOAL_DEVICE __device__ __forceinline__
#define SHOAL_RARE __device__ __noinline__
#define SHOAL_UNROLL _Pragma("unroll")
#define SHOAL_PRAGMA(text) _Pragma(#text)
#define SHOAL_UNROLL_BY(count) SHOAL_PRAGMA(unroll(count))

namespace shoal::device {

constexpr unsigned all_lanes = ~0U;

SHOAL_DEVICE int thread_index() { return threadIdx.x; }
SHOAL_DEVICE int block_index() { return blockIdx.x; }
SHOAL_DEVICE int slice_index() { return blockIdx.y; }
SHOAL_DEVICE int slice_count() { return gridDim.y; }

SHOAL_DEVICE unsigned char* shared_memory() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return bytes;
}

SHOAL_DEVICE void block_barrier() { __syncthreads(); }
SHOAL_DEVICE void warp_barrier() { __syncwarp(); }

// The value of lane `lane % width` of this thread's group of `width` lanes.
template <class Word>
SHOAL_DEVICE Word shuffle(Word value, int lane, int width) {
  return __shfl_sync(all_lanes, value, lane, width);
}

template <int Width>
SHOAL_DEVICE unsigned group_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Width == 32) {
    return __reduce_max_sync(all_lanes, value);
  } else if constexpr (Width == 16) {
    // Two independent reductions take less time than four shuffles in a row.
    const bool upper = (threadIdx.x & 16) != 0;
    const unsigned of_lower = __reduce_max_sync(all_lanes, upper ? 0 : value);
    const unsigned of_upper = __reduce_max_sync(all_lanes, upper ? value : 0);
    return upper ? of_upper : of_lower;
  } else
#endif
  {
    SHOAL_UNROLL
    for (int distance = Width / 2; distance > 0; distance /= 2) {
      value = max(value, __shfl_xor_sync(all_lanes, value, distance));
    }
    return value;
  }
}

SHOAL_DEVICE bool warp_any(bool condition) { return __any_sync(all_lanes, condition); }

SHOAL_DEVICE void atomic_increment(int* counter) { atomicAdd(counter, 1); }

// Spares each access through a pointer that was itself loaded from finding out which memory it is in.
template <class T>
SHOAL_DEVICE T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// From global to shared memory, without passing through a register. Complete after await_copies().
template <class Word>
SHOAL_DEVICE void copy_async(Word* to, const Word* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
               "l"(__cvta_generic_to_global(from)), "n"(sizeof(Word)));
#else
  *to = *from;
#endif
}

SHOAL_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// A select that the optimiser cannot see through. It folds a chain of `?:` over a register array into a
// run-time index, and the array then lives in local memory.
#define SHOAL_PICK(Word, type, constraint)                                              \
  SHOAL_DEVICE Word pick(bool condition, Word if_true, Word if_false) {                 \
    Word result;                                                                        \
    asm("{ .reg .pred p; setp.ne.s32 p, %3, 0; selp." type " %0, %1, %2, p; }"          \
        : "=" constraint(result)                                                        \
        : constraint(if_true), constraint(if_false), "r"(static_cast<int>(condition))); \
    return result;                                                                      \
  }
SHOAL_PICK(int, "s32", "r")
SHOAL_PICK(float, "f32", "f")
SHOAL_PICK(double, "f64", "d")
#undef SHOAL_PICK

SHOAL_DEVICE float fused_multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
SHOAL_DEVICE double fused_multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }
SHOAL_DEVICE float absolute(float x) { return fabsf(x); }
SHOAL_DEVICE double absolute(double x) { return fabs(x); }

SHOAL_DEVICE unsigned high_word(float x) { return __float_as_uint(x); }
SHOAL_DEVICE unsigned high_word(double x) { return __double2hiint(x); }
SHOAL_DEVICE unsigned low_word(double x) { return __double2loint(x); }
SHOAL_DEVICE float float_from(unsigned word) { return __uint_as_float(word); }
SHOAL_DEVICE double double_from(unsigned high) { return __hiloint2double(high, 0); }

// 1 / x, correctly rounded, where x and 1 / x are both well inside the normal range. The hardware has no
// division: this is IEEE division's own seed and Newton steps, less its branch for other numbers.
SHOAL_DEVICE float normal_reciprocal(float x) {
  float seed;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(seed) : "f"(x));
  return __fmaf_rn(seed, __fmaf_rn(-x, seed, 1), seed);
}
SHOAL_DEVICE double normal_reciprocal(double x) {
  double seed;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  seed = __hiloint2double(__double2hiint(seed), __double2hiint(x) + 0x300402);
  const double error = __fma_rn(-x, seed, 1);
  const double close = __fma_rn(seed, __fma_rn(error, error, error), seed);
  return __fma_rn(close, __fma_rn(-x, close, 1), close);
}

}  // namespace shoal::device
