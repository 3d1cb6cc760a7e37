// A batched syev or thin gesvd around cuSolverDx's device function. The systems are shared out as in lu.cu.
//
// The builder puts these first: Element, Real, m, n, hermitian, vectors (also as SHOAL_VECTORS), team,
// threads, systems, ld (of A and U in shared memory), ld_v, work_size, and for each of a, values, u, v and
// work its stride in elements and its offset in bytes.

extern "C" {
__device__ void dx_syev(Element* a, Real* w, Element* work, int* info);
#if SHOAL_VECTORS
__device__ void dx_gesvd(Element* a, Real* s, Element* u, Element* vh, Element* work, int* info);
#else
__device__ void dx_gesvd(Element* a, Real* s, Element* work, int* info);
#endif
}

constexpr unsigned k = m < n ? m : n;

__device__ void execute(Element* a, Real* values, Element* u, Element* v, Element* work, int* info) {
  if constexpr (hermitian) {
    dx_syev(a, values, work, info);
  } else {
#if SHOAL_VECTORS
    dx_gesvd(a, values, u, v, work, info);
#else
    dx_gesvd(a, values, work, info);
#endif
  }
}

__device__ void execute_on_copy(Element* a, Real* values, Element* u, Element* v, int* info) {
  Element own_a[m * n];
  Real own_values[k];
  Element own_u[m * k];
  Element own_v[n * k];
  Element work[work_size + 1];
  copy<m * n>(own_a, a);
  execute(own_a, own_values, own_u, own_v, work, info);
  copy<k>(values, own_values);
  if constexpr (vectors && hermitian) {
    copy<n * n>(a, own_a);
  } else if constexpr (vectors) {
    copy<m * k>(u, own_u);
    copy<n * k>(v, own_v);
  }
}

template <class T>
__device__ T conjugate(T value) {
  if constexpr (sizeof(T) != sizeof(Real)) value.y = -value.y;
  return value;
}

extern "C" __global__ __launch_bounds__(threads) void solve(const Element* a, Real* values, Element* u,
                                                            Element* v, int* info, long long batch) {
  extern __shared__ __align__(16) char shared[];
  const Staged<Element, m, n, ld, a_stride> staged_a{reinterpret_cast<Element*>(shared)};
  const Staged<Real, k, 1, k, values_stride> staged_values{reinterpret_cast<Real*>(shared + values_offset)};
  const Staged<Element, m, k, ld, u_stride> staged_u{reinterpret_cast<Element*>(shared + u_offset)};
  // V' by rows is the conjugate of V by columns.
  const Staged<Element, n, k, ld_v, v_stride> staged_v{reinterpret_cast<Element*>(shared + v_offset)};
  const long long first = first_system();
  const unsigned present = systems_present(batch);

  staged_a.load(a + first * m * n, present);
  finish_copies();

  const unsigned own = team == Team::block ? 0 : threadIdx.x;
  if constexpr (team == Team::thread_on_copy) {
    execute_on_copy(staged_a.system(own), staged_values.system(own), staged_u.system(own),
                    staged_v.system(own), info + first + own);
  } else {
    execute(staged_a.system(own), staged_values.system(own), staged_u.system(own), staged_v.system(own),
            reinterpret_cast<Element*>(shared + work_offset) + own * work_stride, info + first + own);
  }
  __syncthreads();

  staged_values.store(values + first * k, present);
  if constexpr (vectors && hermitian) {
    staged_a.store(v + first * n * n, present);
  } else if constexpr (vectors) {
    staged_u.store(u + first * m * k, present);
    for (unsigned e = threadIdx.x; e < present * n * k; e += threads)
      v[first * n * k + e] = conjugate(*staged_v.place(e));
  }
}
