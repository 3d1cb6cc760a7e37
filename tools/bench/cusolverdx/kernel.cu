// A batched gesv, getrf or getrs around cuSolverDx's device function, for packed column-major operands. It
// moves the bytes that Shoal moves for the same problem, so a gesv that keeps no factors writes none.
//
// A block stages `systems` consecutive systems in shared memory. They are solved by the whole block together,
// or each by one thread, where it lies or in a private copy. `info` must be padded to whole blocks.
//
// The builder puts these first: Element, n, nrhs, factors, solves, writes_factors, team, threads, systems, ld
// (of A in shared memory), a_stride, b_stride, and the offsets in bytes b_offset and pivots_offset.

extern "C" {
__device__ void dx_gesv(Element* a, int* pivots, Element* b, int* info);
__device__ void dx_getrf(Element* a, int* pivots, int* info);
__device__ void dx_getrs(const Element* a, const int* pivots, Element* b);
}

__device__ void execute(Element* a, int* pivots, Element* b, int* info) {
  if constexpr (factors && solves) {
    dx_gesv(a, pivots, b, info);
  } else if constexpr (factors) {
    dx_getrf(a, pivots, info);
  } else {
    dx_getrs(a, pivots, b);
  }
}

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

__device__ void execute_on_copy(Element* a, int* pivots, Element* b, int* info) {
  Element own_a[n * n];
  Element own_b[n * nrhs];
  int own_pivots[n];
  copy<n * n>(own_a, a);
  if constexpr (solves) copy<n * nrhs>(own_b, b);
  if constexpr (!factors) copy<n>(own_pivots, pivots);
  execute(own_a, own_pivots, own_b, info);
  if constexpr (solves) copy<n * nrhs>(b, own_b);
  if constexpr (writes_factors) {
    copy<n * n>(a, own_a);
    copy<n>(pivots, own_pivots);
  }
}

extern "C" __global__ __launch_bounds__(threads) void solve(Element* a, int* pivots, const Element* b,
                                                            Element* x, int* info, long long batch) {
  extern __shared__ __align__(16) char shared[];
  const Staged<Element, n, n, ld, a_stride> staged_a{reinterpret_cast<Element*>(shared)};
  const Staged<Element, n, nrhs, n, b_stride> staged_b{reinterpret_cast<Element*>(shared + b_offset)};
  const Staged<int, n, 1, n, n> staged_pivots{reinterpret_cast<int*>(shared + pivots_offset)};
  const long long first = static_cast<long long>(blockIdx.x) * systems;
  const unsigned present = systems == 1 || batch - first >= systems ? systems : batch - first;

  staged_a.load(a + first * n * n, present);
  if constexpr (solves) staged_b.load(b + first * n * nrhs, present);
  if constexpr (!factors) staged_pivots.load(pivots + first * n, present);
  finish_copies();

  const unsigned k = team == Team::block ? 0 : threadIdx.x;
  if constexpr (team == Team::thread_on_copy) {
    execute_on_copy(staged_a.system(k), staged_pivots.system(k), staged_b.system(k), info + first + k);
  } else {
    execute(staged_a.system(k), staged_pivots.system(k), staged_b.system(k), info + first + k);
  }
  __syncthreads();

  if constexpr (solves) staged_b.store(x + first * n * nrhs, present);
  if constexpr (writes_factors) {
    staged_a.store(a + first * n * n, present);
    staged_pivots.store(pivots + first * n, present);
  }
}
