// Moves packed column-major operands between global memory and shared memory, where a block keeps `systems`
// consecutive systems. The builder puts this before each kernel.

template <class T>
__device__ void start_copy(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address),
               "l"(__cvta_generic_to_global(from)), "n"(sizeof(T))
               : "memory");
#else
  *to = *from;
#endif
}

__device__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

/// One operand of the block's systems.
template <class T, unsigned rows, unsigned columns, unsigned leading, unsigned stride>
struct Staged {
  static constexpr unsigned size = rows * columns;
  T* data;

  __device__ T* system(unsigned k) const { return data + k * stride; }

  /// Where element e of the packed operand lies.
  __device__ T* place(unsigned e) const {
    if constexpr (leading == rows && stride == size) return data + e;
    return system(e / size) + e % size / rows * leading + e % size % rows;
  }

  // cuSolverDx always solves a full block, so the last block repeats its systems.
  __device__ void load(const T* from, unsigned present) const {
    if (present == systems) {
      for (unsigned e = threadIdx.x; e < systems * size; e += threads) start_copy(place(e), from + e);
    } else {
#pragma unroll 1
      for (unsigned e = threadIdx.x; e < systems * size; e += threads)
        start_copy(place(e), from + e % (present * size));
    }
  }

  __device__ void store(T* to, unsigned present) const {
    for (unsigned e = threadIdx.x; e < present * size; e += threads) to[e] = *place(e);
  }
};

template <int count, class T>
__device__ void copy(T* to, const T* from) {
#pragma unroll
  for (int e = 0; e < count; ++e) to[e] = from[e];
}

__device__ long long first_system() { return static_cast<long long>(blockIdx.x) * systems; }

__device__ unsigned systems_present(long long batch) {
  return systems == 1 || batch - first_system() >= systems ? systems : batch - first_system();
}
