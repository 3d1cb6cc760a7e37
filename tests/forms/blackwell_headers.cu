// Calls a header of each factorisation, in a thread and in lanes.
#include "cholesky.cuh"
#include "inverse.cuh"
#include "lu.cuh"
#include "qr.cuh"

__global__ void in_thread(double* a, double* b, int* info) {
  info[threadIdx.x] = lu::gesv(a + 64 * threadIdx.x, b + 8 * threadIdx.x, b + 8 * threadIdx.x);
}

__global__ void in_lanes(double* a, double* b, double* x) {
  __shared__ inverse::Scratch of_inverse[32 / inverse::lanes];
  __shared__ cholesky::Scratch of_cholesky[32 / cholesky::lanes];
  __shared__ qr::Scratch of_qr[32 / qr::lanes];
  const auto own = [](double* all, int lanes) { return all + threadIdx.x / lanes * 1024; };
  inverse::inverse(own(a, inverse::lanes), own(x, inverse::lanes), of_inverse[threadIdx.x / inverse::lanes]);
  cholesky::posv(own(a, cholesky::lanes), own(b, cholesky::lanes), own(x, cholesky::lanes),
                 of_cholesky[threadIdx.x / cholesky::lanes]);
  qr::gels(own(a, qr::lanes), own(b, qr::lanes), own(x, qr::lanes), of_qr[threadIdx.x / qr::lanes]);
}
