// Everything that the kernels ask of the GPU. base/host_intrinsics.cuh has a twin of each function.
// Every lane of a warp takes part in each shuffle, vote and barrier.
#pragma once

#include "base/arguments.cuh"

#define SHOAL_DEVICE __device__ __forceinline__
#define SHOAL_CONSTEXPR __device__ constexpr
#define SHOAL_RARE __device__ __noinline__
// The inner loops of a team's elimination have constant bounds, and skip what they do not need. Otherwise
// nvcc leaves them rolled for sm_100 and later, and an emitted header's system goes to local memory.
#define SHOAL_UNROLL _Pragma("unroll")
#define SHOAL_PRAGMA(text) _Pragma(#text)
#define SHOAL_UNROLL_BY(count) SHOAL_PRAGMA(unroll(count))

namespace shoal::device {

constexpr unsigned all_lanes = ~0U;

SHOAL_DEVICE int thread_index() { return threadIdx.x; }
SHOAL_DEVICE int block_index() { return blockIdx.x; }
SHOAL_DEVICE int block_count() { return gridDim.x; }
SHOAL_DEVICE int slice_index() { return blockIdx.y; }
SHOAL_DEVICE int slice_count() { return gridDim.y; }

SHOAL_DEVICE int multiprocessor_index() {
  int index;
  asm("mov.u32 %0, %%smid;" : "=r"(index));
  return index;
}

// Warps are dealt to a multiprocessor's four schedulers in order. Were the same warp of every block to lead,
// one scheduler would do all of the leaders' work.
SHOAL_DEVICE int rotated_warp_index(int warps) { return (threadIdx.x / warp_lanes + blockIdx.x) % warps; }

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
SHOAL_DEVICE unsigned warp_votes(bool condition) { return __ballot_sync(all_lanes, condition); }
SHOAL_DEVICE int count_ones(unsigned bits) { return __popc(bits); }

SHOAL_DEVICE void atomic_increment(int* counter) { atomicAdd(counter, 1); }

// Sets all of the bits, or none if any is set.
SHOAL_DEVICE bool try_lock(unsigned long long* locks, unsigned long long bits) {
  unsigned long long seen = *static_cast<volatile unsigned long long*>(locks);
  while ((seen & bits) == 0) {
    const unsigned long long found = atomicCAS(locks, seen, seen | bits);
    if (found == seen) {
      __threadfence();
      return true;
    }
    seen = found;
  }
  return false;
}
SHOAL_DEVICE void unlock(unsigned long long* locks, unsigned long long bits) {
  __threadfence();
  atomicAnd(locks, ~bits);
}

// Spares each access through a pointer that was itself loaded from finding out which memory it is in.
template <class T>
SHOAL_DEVICE T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// For a whole warp. The compiler would otherwise work the address out
// afresh wherever it is used, from a special register that is slow to read.
SHOAL_DEVICE unsigned char* shared_memory_in_register(int offset = 0) {
  const unsigned address = shuffle(unsigned(__cvta_generic_to_shared(shared_memory())) + offset, 0, 1);
  return static_cast<unsigned char*>(__builtin_assume_aligned(__cvta_shared_to_generic(address & ~15U), 16));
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

// The same for 16 aligned bytes, of which it reads the first `count` and makes the rest zero. It bypasses the
// L1 cache, and has L2 fetch the rest of the line. Older cards get kernels that do not call this.
SHOAL_DEVICE void copy_piece_async(unsigned char* to, const unsigned char* from, int count) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(unsigned(__cvta_generic_to_shared(to))),
      "l"(__cvta_generic_to_global(from)), "r"(count)
      : "memory");
#endif
}

SHOAL_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Into the L2 cache. The start and the count are rounded down to multiples of 16.
SHOAL_DEVICE void prefetch_bytes(const void* start, unsigned count) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(start) & ~15ULL),
               "r"(count & ~15U));
#endif
}

// Into the L2 cache, with its neighbours.
SHOAL_DEVICE void prefetch_entry(const void* entry) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(entry)));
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

// In global memory, and with no branch, which would keep a chain's steps from overlapping.
#define SHOAL_ACCESS_IF(Word, type, constraint)                                            \
  SHOAL_DEVICE Word load_if(bool wanted, const Word* from, Word otherwise) {               \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global." type " %0, [%1]; }" \
                 : "+" constraint(otherwise)                                               \
                 : "l"(__cvta_generic_to_global(from)), "r"(static_cast<int>(wanted))      \
                 : "memory");                                                              \
    return otherwise;                                                                      \
  }                                                                                        \
  SHOAL_DEVICE void store_if(bool wanted, Word* to, Word value) {                          \
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p st.global." type                \
                 " [%1], %0; }" ::constraint(value),                                       \
                 "l"(__cvta_generic_to_global(to)), "r"(static_cast<int>(wanted))          \
                 : "memory");                                                              \
  }
SHOAL_ACCESS_IF(int, "s32", "r")
SHOAL_ACCESS_IF(float, "f32", "f")
SHOAL_ACCESS_IF(double, "f64", "d")
#undef SHOAL_ACCESS_IF

// Has the loads before it start together. To save registers the compiler would move each down to its first
// use, and a chain would then wait for memory at every step. It moves nothing past this loop, which never
// runs.
SHOAL_DEVICE void start_loads() {
  SHOAL_UNROLL_BY(1)
  for (unsigned layer = 1; layer < gridDim.z; ++layer) __threadfence_block();
}

// The same word, but the optimiser cannot keep what it was made from instead.
SHOAL_DEVICE unsigned settled(unsigned word) {
  asm volatile("" : "+r"(word));
  return word;
}

// Whatever a register holds, for entries that no result depends on. A zero would cost an instruction.
SHOAL_DEVICE void leave_unset(float& value) { asm("" : "=f"(value)); }
SHOAL_DEVICE void leave_unset(double& value) { asm("" : "=d"(value)); }

SHOAL_DEVICE float fused_multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
SHOAL_DEVICE double fused_multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }

// C += A B by a warp. Lane 4 g + t has, in this order:
//   of A (16 x 8)   (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)
//   of B (8 x 8)    (t, g), (t + 4, g)
//   of C (16 x 8)   (g, 2 t), (g, 2 t + 1), (g + 8, 2 t), (g + 8, 2 t + 1)
// The forms with four terms have the first half of A and B, and that with eight rows the first half of C. The
// one for floats takes only their first 11 digits. Older cards get kernels that call none of these.
#if __CUDA_ARCH__ >= 800
SHOAL_DEVICE void multiply_add_8x8x4(double& c0, double& c1, double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c0), "+d"(c1)
               : "d"(a), "d"(b));
}

SHOAL_DEVICE void multiply_add_16x8x4(double (&c)[4], double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a0), "d"(a1), "d"(b));
#else
  multiply_add_8x8x4(c[0], c[1], a0, b);
  multiply_add_8x8x4(c[2], c[3], a1, b);
#endif
}

SHOAL_DEVICE void multiply_add_16x8x8(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  multiply_add_16x8x4(c, a[0], a[1], b[0]);
  multiply_add_16x8x4(c, a[2], a[3], b[1]);
#endif
}

SHOAL_DEVICE void multiply_add_16x8x8(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
}
#else
__device__ void multiply_add_16x8x8(double (&c)[4], const double (&a)[4], const double (&b)[2]);
#endif

SHOAL_DEVICE float absolute(float x) { return fabsf(x); }
SHOAL_DEVICE double absolute(double x) { return fabs(x); }

// Not by comparing |x| with 0, which NVRTC 13.0 drops if x is itself an absolute value.
SHOAL_DEVICE bool is_nan(float x) { return isnan(x); }
SHOAL_DEVICE bool is_nan(double x) { return isnan(x); }

SHOAL_DEVICE float square_root(float x) { return __fsqrt_rn(x); }
SHOAL_DEVICE double square_root(double x) { return __dsqrt_rn(x); }
SHOAL_DEVICE float with_sign_of(float x, float sign) { return copysignf(x, sign); }
SHOAL_DEVICE double with_sign_of(double x, double sign) { return copysign(x, sign); }

// 1 / sqrt(x) to about 20 bits, for a normal x.
SHOAL_DEVICE float rough_inverse_root(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
SHOAL_DEVICE double rough_inverse_root(double x) {
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}

SHOAL_DEVICE float natural_logarithm(float x) { return logf(x); }
SHOAL_DEVICE double natural_logarithm(double x) { return log(x); }
SHOAL_DEVICE float times_power_of_two(float x, int exponent) { return ldexpf(x, exponent); }
SHOAL_DEVICE double times_power_of_two(double x, int exponent) { return ldexp(x, exponent); }

SHOAL_DEVICE unsigned high_word(float x) { return __float_as_uint(x); }
SHOAL_DEVICE unsigned high_word(double x) { return __double2hiint(x); }
SHOAL_DEVICE unsigned low_word(double x) { return __double2loint(x); }
SHOAL_DEVICE float float_from(unsigned word) { return __uint_as_float(word); }
SHOAL_DEVICE double double_from(unsigned high) { return __hiloint2double(high, 0); }

// The larger of a size and a high word less its sign, or for a word near the top of the range, the largest
// size of all. Taken as floats, it is one instruction instead of two.
SHOAL_DEVICE unsigned larger_size(unsigned size, unsigned word) {
#if __CUDA_ARCH__ >= 800
  float result;
  asm("max.NaN.f32 %0, %1, %2;"
      : "=f"(result)
      : "f"(__uint_as_float(size)), "f"(fabsf(__uint_as_float(word))));
  return __float_as_uint(result);
#else
  word &= ~0U >> 1;
  return max(size, word);
#endif
}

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

// The same without the last step, which seldom changes it.
SHOAL_DEVICE double near_reciprocal(double x) {
  double seed;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(seed) : "d"(x));
  const double error = __fma_rn(-x, seed, 1);
  return __fma_rn(seed, __fma_rn(error, error, error), seed);
}

}  // namespace shoal::device
