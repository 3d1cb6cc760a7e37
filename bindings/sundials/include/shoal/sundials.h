/* A block-diagonal SUNMatrix and its direct SUNLinearSolver, for SUNDIALS 7. A failure goes to the context's
   error handlers with a message, and the call returns null or an error code. */
#ifndef SHOAL_SUNDIALS_H
#define SHOAL_SUNDIALS_H

#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_matrix.h>
#include <sundials/sundials_memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A matrix of zeros with `nblocks` blocks of order `n`. `memtype` is SUNMEMTYPE_DEVICE for the current GPU,
    or SUNMEMTYPE_HOST for the host back end. Its work and its solver's is queued on `stream`, a cudaStream_t,
    where null is the legacy default stream. */
SUNMatrix SUNMatrix_ShoalBlock(sunindextype nblocks, sunindextype n, SUNMemoryType memtype, void* stream,
                               SUNContext sunctx);

/** In the matrix's memory, with entry (i, j) of block k at k n n + j n + i. */
sunrealtype* SUNMatrix_Shoal_Data(SUNMatrix A);
sunindextype SUNMatrix_Shoal_NumBlocks(SUNMatrix A);
sunindextype SUNMatrix_Shoal_BlockRows(SUNMatrix A);

/** Copy all the entries from and to host memory, and finish before they return. */
SUNErrCode SUNMatrix_Shoal_CopyToDevice(SUNMatrix A, const sunrealtype* h_data);
SUNErrCode SUNMatrix_Shoal_CopyFromDevice(SUNMatrix A, sunrealtype* h_data);

/** LU with partial pivoting, for matrices of A's shape and memory and vectors like y. Its setup factors the
    matrix in place. For a singular block that returns SUNLS_LUFACT_FAIL, which is recoverable, and the last
    flag is the first failed pivot's column in the whole matrix, counted from 1. */
SUNLinearSolver SUNLinSol_Shoal(N_Vector y, SUNMatrix A, SUNContext sunctx);

#ifdef __cplusplus
}
#endif

#endif
