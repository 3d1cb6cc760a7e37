/* cuBLAS's batched solvers and products, with its arguments and their meaning. Matrices are column-major, and
   each array of pointers is in the device's memory. So are P, with n pivots a system, and info, with one
   entry a system. alpha and beta are in host memory. The first call for a shape compiles its kernel. */
#ifndef SHOAL_BATCHED_H
#define SHOAL_BATCHED_H

#include <shoal/shoal.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These are cuComplex and cuDoubleComplex. */
struct float2;
struct double2;

typedef int shoalSideMode_t;
enum { SHOAL_SIDE_LEFT = 0, SHOAL_SIDE_RIGHT = 1 };

typedef int shoalFillMode_t;
enum { SHOAL_FILL_MODE_LOWER = 0, SHOAL_FILL_MODE_UPPER = 1 };

typedef int shoalDiagType_t;
enum { SHOAL_DIAG_NON_UNIT = 0, SHOAL_DIAG_UNIT = 1 };

typedef int shoalPointerMode_t;
enum { SHOAL_POINTER_MODE_HOST = 0, SHOAL_POINTER_MODE_DEVICE = 1 };

/** Only SHOAL_POINTER_MODE_HOST is supported, and every handle has it. */
shoalStatus_t shoalSetPointerMode(shoalHandle_t handle, shoalPointerMode_t mode);

/** The same functions, under the names that cuBLAS's library exports. */
shoalStatus_t shoalCreate_v2(shoalHandle_t* handle);
shoalStatus_t shoalDestroy_v2(shoalHandle_t handle);
shoalStatus_t shoalSetStream_v2(shoalHandle_t handle, shoalStream_t stream);
shoalStatus_t shoalGetStream_v2(shoalHandle_t handle, shoalStream_t* stream);
shoalStatus_t shoalSetPointerMode_v2(shoalHandle_t handle, shoalPointerMode_t mode);

/** A = P L U in place. A null P means no pivoting. info may be null. */
shoalStatus_t shoalSgetrfBatched(shoalHandle_t handle, int n, float* const A[], int lda, int* P, int* info,
                                 int batchSize);
shoalStatus_t shoalDgetrfBatched(shoalHandle_t handle, int n, double* const A[], int lda, int* P, int* info,
                                 int batchSize);
shoalStatus_t shoalCgetrfBatched(shoalHandle_t handle, int n, struct float2* const A[], int lda, int* P,
                                 int* info, int batchSize);
shoalStatus_t shoalZgetrfBatched(shoalHandle_t handle, int n, struct double2* const A[], int lda, int* P,
                                 int* info, int batchSize);

/** Solves op(A) X = B over B, from getrf's factors. Here info is one int in host memory: 0, or -j if the j-th
    argument after the handle is bad. */
shoalStatus_t shoalSgetrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,
                                 const float* const A[], int lda, const int* P, float* const B[], int ldb,
                                 int* info, int batchSize);
shoalStatus_t shoalDgetrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,
                                 const double* const A[], int lda, const int* P, double* const B[], int ldb,
                                 int* info, int batchSize);
shoalStatus_t shoalCgetrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,
                                 const struct float2* const A[], int lda, const int* P,
                                 struct float2* const B[], int ldb, int* info, int batchSize);
shoalStatus_t shoalZgetrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,
                                 const struct double2* const A[], int lda, const int* P,
                                 struct double2* const B[], int ldb, int* info, int batchSize);

/** C = inv(A), from getrf's factors. */
shoalStatus_t shoalSgetriBatched(shoalHandle_t handle, int n, const float* const A[], int lda, const int* P,
                                 float* const C[], int ldc, int* info, int batchSize);
shoalStatus_t shoalDgetriBatched(shoalHandle_t handle, int n, const double* const A[], int lda, const int* P,
                                 double* const C[], int ldc, int* info, int batchSize);
shoalStatus_t shoalCgetriBatched(shoalHandle_t handle, int n, const struct float2* const A[], int lda,
                                 const int* P, struct float2* const C[], int ldc, int* info, int batchSize);
shoalStatus_t shoalZgetriBatched(shoalHandle_t handle, int n, const struct double2* const A[], int lda,
                                 const int* P, struct double2* const C[], int ldc, int* info, int batchSize);

/** Ainv = inv(A), by factoring and inverting in one kernel. */
shoalStatus_t shoalSmatinvBatched(shoalHandle_t handle, int n, const float* const A[], int lda,
                                  float* const Ainv[], int lda_inv, int* info, int batchSize);
shoalStatus_t shoalDmatinvBatched(shoalHandle_t handle, int n, const double* const A[], int lda,
                                  double* const Ainv[], int lda_inv, int* info, int batchSize);
shoalStatus_t shoalCmatinvBatched(shoalHandle_t handle, int n, const struct float2* const A[], int lda,
                                  struct float2* const Ainv[], int lda_inv, int* info, int batchSize);
shoalStatus_t shoalZmatinvBatched(shoalHandle_t handle, int n, const struct double2* const A[], int lda,
                                  struct double2* const Ainv[], int lda_inv, int* info, int batchSize);

/** Solves op(A) X = alpha B, or on the right X op(A) = alpha B, over the m x n B. */
shoalStatus_t shoalStrsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo,
                                shoalOperation_t trans, shoalDiagType_t diag, int m, int n,
                                const float* alpha, const float* const A[], int lda, float* const B[],
                                int ldb, int batchCount);
shoalStatus_t shoalDtrsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo,
                                shoalOperation_t trans, shoalDiagType_t diag, int m, int n,
                                const double* alpha, const double* const A[], int lda, double* const B[],
                                int ldb, int batchCount);
shoalStatus_t shoalCtrsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo,
                                shoalOperation_t trans, shoalDiagType_t diag, int m, int n,
                                const struct float2* alpha, const struct float2* const A[], int lda,
                                struct float2* const B[], int ldb, int batchCount);
shoalStatus_t shoalZtrsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo,
                                shoalOperation_t trans, shoalDiagType_t diag, int m, int n,
                                const struct double2* alpha, const struct double2* const A[], int lda,
                                struct double2* const B[], int ldb, int batchCount);

/** Solves A X = B over B, with partial pivoting, in one kernel. A is only read. A singular system keeps its
    B, and sets its entry of info. cuBLAS has no such call. */
shoalStatus_t shoalSgesvBatched(shoalHandle_t handle, int n, int nrhs, const float* const A[], int lda,
                                float* const B[], int ldb, int* info, int batchSize);
shoalStatus_t shoalDgesvBatched(shoalHandle_t handle, int n, int nrhs, const double* const A[], int lda,
                                double* const B[], int ldb, int* info, int batchSize);
shoalStatus_t shoalCgesvBatched(shoalHandle_t handle, int n, int nrhs, const struct float2* const A[],
                                int lda, struct float2* const B[], int ldb, int* info, int batchSize);
shoalStatus_t shoalZgesvBatched(shoalHandle_t handle, int n, int nrhs, const struct double2* const A[],
                                int lda, struct double2* const B[], int ldb, int* info, int batchSize);

/** A = Q R in place, into R and LAPACK's reflectors. info is one int in host memory, as for getrs. */
shoalStatus_t shoalSgeqrfBatched(shoalHandle_t handle, int m, int n, float* const A[], int lda,
                                 float* const Tau[], int* info, int batchSize);
shoalStatus_t shoalDgeqrfBatched(shoalHandle_t handle, int m, int n, double* const A[], int lda,
                                 double* const Tau[], int* info, int batchSize);
shoalStatus_t shoalCgeqrfBatched(shoalHandle_t handle, int m, int n, struct float2* const A[], int lda,
                                 struct float2* const Tau[], int* info, int batchSize);
shoalStatus_t shoalZgeqrfBatched(shoalHandle_t handle, int m, int n, struct double2* const A[], int lda,
                                 struct double2* const Tau[], int* info, int batchSize);

/** Least squares over C, for m >= n and SHOAL_OP_N, leaving in A what geqrf would. info is as for geqrf. A
    system whose columns are dependent gets NaN, and sets its entry of devInfo unless that is null. As in
   LAPACK, a matrix of zeros is no failure, and its solution is 0. */
shoalStatus_t shoalSgelsBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n, int nrhs,
                                float* const A[], int lda, float* const C[], int ldc, int* info, int* devInfo,
                                int batchSize);
shoalStatus_t shoalDgelsBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n, int nrhs,
                                double* const A[], int lda, double* const C[], int ldc, int* info,
                                int* devInfo, int batchSize);
shoalStatus_t shoalCgelsBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n, int nrhs,
                                struct float2* const A[], int lda, struct float2* const C[], int ldc,
                                int* info, int* devInfo, int batchSize);
shoalStatus_t shoalZgelsBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n, int nrhs,
                                struct double2* const A[], int lda, struct double2* const C[], int ldc,
                                int* info, int* devInfo, int batchSize);

/** y = alpha op(A) x + beta y, where A is m x n. */
shoalStatus_t shoalSgemvBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                const float* alpha, const float* const A[], int lda, const float* const x[],
                                int incx, const float* beta, float* const y[], int incy, int batchCount);
shoalStatus_t shoalDgemvBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                const double* alpha, const double* const A[], int lda,
                                const double* const x[], int incx, const double* beta, double* const y[],
                                int incy, int batchCount);
shoalStatus_t shoalCgemvBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                const struct float2* alpha, const struct float2* const A[], int lda,
                                const struct float2* const x[], int incx, const struct float2* beta,
                                struct float2* const y[], int incy, int batchCount);
shoalStatus_t shoalZgemvBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                const struct double2* alpha, const struct double2* const A[], int lda,
                                const struct double2* const x[], int incx, const struct double2* beta,
                                struct double2* const y[], int incy, int batchCount);

/** The same in single arrays. A stride is in elements, and 0 gives every system the same input. */
shoalStatus_t shoalSgemvStridedBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                       const float* alpha, const float* A, int lda, long long strideA,
                                       const float* x, int incx, long long stridex, const float* beta,
                                       float* y, int incy, long long stridey, int batchCount);
shoalStatus_t shoalDgemvStridedBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                       const double* alpha, const double* A, int lda, long long strideA,
                                       const double* x, int incx, long long stridex, const double* beta,
                                       double* y, int incy, long long stridey, int batchCount);
shoalStatus_t shoalCgemvStridedBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                       const struct float2* alpha, const struct float2* A, int lda,
                                       long long strideA, const struct float2* x, int incx, long long stridex,
                                       const struct float2* beta, struct float2* y, int incy,
                                       long long stridey, int batchCount);
shoalStatus_t shoalZgemvStridedBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,
                                       const struct double2* alpha, const struct double2* A, int lda,
                                       long long strideA, const struct double2* x, int incx,
                                       long long stridex, const struct double2* beta, struct double2* y,
                                       int incy, long long stridey, int batchCount);

/** C = alpha op(A) op(B) + beta C, where op(A) is m x k and op(B) is k x n. */
shoalStatus_t shoalSgemmBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb, int m,
                                int n, int k, const float* alpha, const float* const A[], int lda,
                                const float* const B[], int ldb, const float* beta, float* const C[], int ldc,
                                int batchCount);
shoalStatus_t shoalDgemmBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb, int m,
                                int n, int k, const double* alpha, const double* const A[], int lda,
                                const double* const B[], int ldb, const double* beta, double* const C[],
                                int ldc, int batchCount);
shoalStatus_t shoalCgemmBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb, int m,
                                int n, int k, const struct float2* alpha, const struct float2* const A[],
                                int lda, const struct float2* const B[], int ldb, const struct float2* beta,
                                struct float2* const C[], int ldc, int batchCount);
shoalStatus_t shoalZgemmBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb, int m,
                                int n, int k, const struct double2* alpha, const struct double2* const A[],
                                int lda, const struct double2* const B[], int ldb, const struct double2* beta,
                                struct double2* const C[], int ldc, int batchCount);

/** The same in single arrays, with strides as for gemv. */
shoalStatus_t shoalSgemmStridedBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb,
                                       int m, int n, int k, const float* alpha, const float* A, int lda,
                                       long long strideA, const float* B, int ldb, long long strideB,
                                       const float* beta, float* C, int ldc, long long strideC,
                                       int batchCount);
shoalStatus_t shoalDgemmStridedBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb,
                                       int m, int n, int k, const double* alpha, const double* A, int lda,
                                       long long strideA, const double* B, int ldb, long long strideB,
                                       const double* beta, double* C, int ldc, long long strideC,
                                       int batchCount);
shoalStatus_t shoalCgemmStridedBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb,
                                       int m, int n, int k, const struct float2* alpha,
                                       const struct float2* A, int lda, long long strideA,
                                       const struct float2* B, int ldb, long long strideB,
                                       const struct float2* beta, struct float2* C, int ldc,
                                       long long strideC, int batchCount);
shoalStatus_t shoalZgemmStridedBatched(shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb,
                                       int m, int n, int k, const struct double2* alpha,
                                       const struct double2* A, int lda, long long strideA,
                                       const struct double2* B, int ldb, long long strideB,
                                       const struct double2* beta, struct double2* C, int ldc,
                                       long long strideC, int batchCount);

#ifdef __cplusplus
}
#endif

#endif
