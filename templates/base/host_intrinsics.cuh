// Stand-ins for the CUDA keywords and for base/cuda_intrinsics.cuh, so that a C++ compiler builds the same
// kernels.
#pragma once

#include "base/host_thread.cuh"

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __global__ __attribute__((visibility("default")))
#define __launch_bounds__(...)
#define __grid_constant__
// NOLINTEND(bugprone-reserved-identifier)
#define SHOAL_DEVICE inline
#define SHOAL_CONSTEXPR constexpr
#define SHOAL_RARE inline
#define SHOAL_UNROLL
#define SHOAL_UNROLL_BY(count)

// The back end sets this when it loads the kernel.
extern "C" {
// NOLINTNEXTLINE(misc-definitions-in-headers): a kernel is one source file, and needs a variable of its own
__attribute__((visibility("default"))) const shoal::device::HostServices* shoal_host = nullptr;
}

namespace shoal::device {

inline int thread_index() { return shoal_host->thread()->index; }
inline int block_index() { return shoal_host->thread()->block; }
inline int block_count() { return shoal_host->thread()->blocks; }
inline int slice_index() { return shoal_host->thread()->slice; }
inline int slice_count() { return shoal_host->thread()->slices; }
inline int multiprocessor_index() { return 0; }
inline int rotated_warp_index(int /*warps*/) { return thread_index() / warp_lanes; }
inline unsigned char* shared_memory() { return shoal_host->thread()->shared_memory; }

inline void block_barrier() { shoal_host->block_barrier(); }
inline void warp_barrier() { shoal_host->warp_exchange(0); }

template <class Word>
Word shuffle(Word value, int lane, int width) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  const int group = thread_index() % warp_lanes / width * width;
  __builtin_memcpy(&value, shoal_host->warp_exchange(bits) + group + (lane & (width - 1)), sizeof value);
  return value;
}

template <int Width>
unsigned group_max(unsigned value) {
  const int group = thread_index() % warp_lanes / Width * Width;
  const unsigned long long* values = shoal_host->warp_exchange(value) + group;
  for (int lane = 0; lane < Width; ++lane) {
    value = values[lane] > value ? static_cast<unsigned>(values[lane]) : value;
  }
  return value;
}

inline unsigned warp_votes(bool condition) {
  const unsigned long long* values = shoal_host->warp_exchange(condition ? 1 : 0);
  unsigned votes = 0;
  for (int lane = 0; lane < warp_lanes; ++lane) votes |= static_cast<unsigned>(values[lane]) << lane;
  return votes;
}
inline bool warp_any(bool condition) { return warp_votes(condition) != 0; }
inline int count_ones(unsigned bits) { return __builtin_popcount(bits); }

inline void atomic_increment(int* counter) { __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED); }
inline bool try_lock(unsigned long long* locks, unsigned long long bits) {
  unsigned long long seen = __atomic_load_n(locks, __ATOMIC_RELAXED);
  while ((seen & bits) == 0) {
    if (__atomic_compare_exchange_n(locks, &seen, seen | bits, true, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      return true;
  }
  return false;
}
inline void unlock(unsigned long long* locks, unsigned long long bits) {
  __atomic_fetch_and(locks, ~bits, __ATOMIC_RELEASE);
}

template <class T>
T* in_global_memory(T* pointer) {
  return pointer;
}

inline unsigned char* shared_memory_in_register(int offset = 0) { return shared_memory() + offset; }

template <class Word>
void copy_async(Word* to, const Word* from) {
  *to = *from;
}
inline void copy_piece_async(unsigned char* to, const unsigned char* from, int count) {
  if ((reinterpret_cast<unsigned long long>(to) | reinterpret_cast<unsigned long long>(from)) % 16 != 0)
    __builtin_trap();
  __builtin_memset(to, 0, 16);
  __builtin_memcpy(to, from, count);
}
inline void await_copies() {}
inline void prefetch_entry(const void* /*entry*/) {}
inline void prefetch_bytes(const void* /*start*/, unsigned /*count*/) {}

template <class Word>
Word pick(bool condition, Word if_true, Word if_false) {
  return condition ? if_true : if_false;
}

template <class Word>
Word load_if(bool wanted, const Word* from, Word otherwise) {
  return wanted ? *from : otherwise;
}
template <class Word>
void store_if(bool wanted, Word* to, Word value) {
  if (wanted) *to = value;
}
inline void start_loads() {}

inline unsigned settled(unsigned word) { return word; }

inline void leave_unset(float& value) { value = __builtin_nanf(""); }
inline void leave_unset(double& value) { value = __builtin_nan(""); }

inline float fused_multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fused_multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }

// Calls add(e, a, b) with each term of this lane's entry e of A B. Each lane reads the others' entries where
// they lie, so all must stay until the last has done.
template <int Entries, int Terms, class Real, class Add>
void for_each_term(const Real (&own)[6], Add add) {
  const Real* all[warp_lanes];
  __builtin_memcpy(all, shoal_host->warp_exchange(reinterpret_cast<unsigned long long>(own)), sizeof all);
  const int lane = thread_index() % warp_lanes;
  for (int e = 0; e < Entries; ++e) {
    const int column = lane % 4 * 2 + e % 2;
    for (int k = 0; k < Terms; ++k)
      add(e, all[lane / 4 * 4 + k % 4][e / 2 + k / 4 * 2], all[column * 4 + k % 4][4 + k / 4]);
  }
  warp_barrier();
}

inline void multiply_add_8x8x4(double& c0, double& c1, double a, double b) {
  double* const c[] = {&c0, &c1};
  for_each_term<2, 4, double>({a, 0, 0, 0, b, 0},
                              [&](int e, double x, double y) { *c[e] = __builtin_fma(x, y, *c[e]); });
}

inline void multiply_add_16x8x4(double (&c)[4], double a0, double a1, double b) {
  for_each_term<4, 4, double>({a0, a1, 0, 0, b, 0},
                              [&](int e, double x, double y) { c[e] = __builtin_fma(x, y, c[e]); });
}

inline void multiply_add_16x8x8(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  for_each_term<4, 8, double>({a[0], a[1], a[2], a[3], b[0], b[1]},
                              [&](int e, double x, double y) { c[e] = __builtin_fma(x, y, c[e]); });
}

// As rough as the GPU's, which rounds each sum towards zero, though not in the same bits.
inline void multiply_add_16x8x8(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  const auto cut = [](float x) {
    return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) >> 13 << 13);
  };
  double sums[] = {c[0], c[1], c[2], c[3]};
  for_each_term<4, 8, float>({cut(a[0]), cut(a[1]), cut(a[2]), cut(a[3]), cut(b[0]), cut(b[1])},
                             [&](int e, double x, double y) { sums[e] += x * y; });
  for (int e = 0; e < 4; ++e)
    c[e] = static_cast<float>(
        __builtin_bit_cast(double, __builtin_bit_cast(unsigned long long, sums[e]) >> 29 << 29));
}

inline float absolute(float x) { return __builtin_fabsf(x); }
inline double absolute(double x) { return __builtin_fabs(x); }

inline bool is_nan(float x) { return __builtin_isnan(x) != 0; }
inline bool is_nan(double x) { return __builtin_isnan(x) != 0; }

inline float square_root(float x) { return __builtin_sqrtf(x); }
inline double square_root(double x) { return __builtin_sqrt(x); }
inline float with_sign_of(float x, float sign) { return __builtin_copysignf(x, sign); }
inline double with_sign_of(double x, double sign) { return __builtin_copysign(x, sign); }
inline float natural_logarithm(float x) { return __builtin_logf(x); }
inline double natural_logarithm(double x) { return __builtin_log(x); }
inline float times_power_of_two(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
inline double times_power_of_two(double x, int exponent) { return __builtin_ldexp(x, exponent); }

inline unsigned high_word(float x) { return __builtin_bit_cast(unsigned, x); }
inline unsigned high_word(double x) { return __builtin_bit_cast(unsigned long long, x) >> 32; }
inline unsigned low_word(double x) {
  return static_cast<unsigned>(__builtin_bit_cast(unsigned long long, x));
}
inline float float_from(unsigned word) { return __builtin_bit_cast(float, word); }
inline double double_from(unsigned high) {
  return __builtin_bit_cast(double, static_cast<unsigned long long>(high) << 32);
}

// As rough as the GPU's, though not in the same bits.
inline float rough_inverse_root(float x) { return float_from(high_word(1 / square_root(x)) & ~1U); }
inline double rough_inverse_root(double x) { return double_from(high_word(1 / square_root(x))); }

inline unsigned larger_size(unsigned size, unsigned word) {
  word &= ~0U >> 1;
  if (is_nan(float_from(word))) return ~0U >> 1;
  return word > size ? word : size;
}

template <class Real>
Real normal_reciprocal(Real x) {
  return 1 / x;
}
inline double near_reciprocal(double x) { return 1 / x; }

}  // namespace shoal::device
