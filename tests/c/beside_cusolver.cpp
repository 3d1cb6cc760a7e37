// A program that gets cuBLAS through cuSOLVER's header, and keeps some calls of each. The build renames it
// for Shoal, and it then fails unless both libraries find the same solution.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "cuda_runtime.h"
#include "cusolverDn.h"  // and with it cuBLAS

namespace {

void check_blas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::puts(cublasGetStatusString(status));
  std::exit(EXIT_FAILURE);
}

struct OnDevice {
  double a[4];
  double x[2][2];
  double* pointers[2];
  int pivots[2];
  int info;
};

}  // namespace

int main() {
  OnDevice* device = nullptr;
  if (cudaMalloc(&device, sizeof *device) != cudaSuccess) return 77;
  OnDevice host{{0, 1, 4, 0}, {{16, 3}, {16, 3}}, {device->a, device->x[0]}, {}, 0};
  check_blas(cublasSetVector(sizeof host, 1, &host, 1, device, 1));

  cublasHandle_t blas = nullptr;
  const cublasOperation_t trans = CUBLAS_OP_N;
  int bad = 0;
  check_blas(cublasCreate_v2(&blas));
  check_blas(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
  check_blas(cublasDgetrfBatched(blas, 2, device->pointers, 2, device->pivots, &device->info, 1));
  check_blas(cublasDgetrsBatched(blas, trans, 2, 1, device->pointers, 2, device->pivots, device->pointers + 1,
                                 2, &bad, 1));
  check_blas(cublasDestroy_v2(blas));

  cusolverDnHandle_t solver = nullptr;
  cusolverDnCreate(&solver);
  cusolverDnDgetrs(solver, trans, 2, 1, device->a, 2, device->pivots, device->x[1], 2, &device->info);
  cusolverDnDestroy(solver);

  check_blas(cublasGetVector(sizeof host, 1, device, 1, &host, 1));
  cudaFree(device);
  double error = 0;
  for (const auto& x : host.x) error += std::abs(x[0] - 3) + std::abs(x[1] - 4);
  return error < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
