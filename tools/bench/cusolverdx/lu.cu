// A batched gesv, getrf or getrs around cuSolverDx's device function, for packed column-major operands. It
// moves the bytes that Shoal moves for the same problem, so a gesv that keeps no factors writes none.
//
// A block stages `systems` consecutive systems in shared memory. They are solved by the whole block together,
// or each by one thread, where it lies or in a private copy. `info` must be padded to whole blocks.
//
// The builder puts these first: Element, n, nrhs, factors, solves, writes_factors, team, threads, systems, ld
// (of A in shared memory), and for each of a, b and pivots its stride in elements and its offset in bytes.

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
  const Staged<int, n, 1, n, pivots_stride> staged_pivots{reinterpret_cast<int*>(shared + pivots_offset)};
  const long long first = first_system();
  const unsigned present = systems_present(batch);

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
