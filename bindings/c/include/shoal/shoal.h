/* Shoal's C API: handles, statuses, and plans from the text form. Fortran can bind all of it.
   <shoal/batched.h> adds the calls that have cuBLAS's shape. */
#ifndef SHOAL_SHOAL_H
#define SHOAL_SHOAL_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/** The names and numbers below 100 are cuBLAS's. */
typedef int shoalStatus_t;
enum {
  SHOAL_STATUS_SUCCESS = 0,
  SHOAL_STATUS_NOT_INITIALIZED = 1,   /**< A null handle or plan; or no driver, GPU or compiler. */
  SHOAL_STATUS_ALLOC_FAILED = 3,      /**< Out of memory. */
  SHOAL_STATUS_INVALID_VALUE = 7,     /**< A bad argument. Nothing was launched. */
  SHOAL_STATUS_EXECUTION_FAILED = 13, /**< The driver reported a failure. */
  SHOAL_STATUS_INTERNAL_ERROR = 14,   /**< The compiler refused a kernel, or the system failed. */
  SHOAL_STATUS_NOT_SUPPORTED = 15,    /**< An order past the limit, in a call of <shoal/batched.h>. */
  SHOAL_STATUS_CACHE_MISS = 100,      /**< Cache-only mode found no kernel. */
  /* Never returned. They let a renamed switch over cuBLAS's statuses compile. */
  SHOAL_STATUS_ARCH_MISMATCH = 8,
  SHOAL_STATUS_MAPPING_ERROR = 11,
  SHOAL_STATUS_LICENSE_ERROR = 16
};

/** The name of the constant, and its meaning. Never null. */
const char* shoalGetStatusName(shoalStatus_t status);
const char* shoalGetStatusString(shoalStatus_t status);

/** Why this thread's latest failed call failed, or "". The next failure on the thread replaces it. */
const char* shoalGetLastErrorMessage(void);

/** A device, its kernels and a stream. Threads may share a handle while none sets its stream. */
typedef struct shoalHandle* shoalHandle_t;

/** A cudaStream_t or CUstream. Null is the legacy default stream, however the caller was compiled. */
typedef struct CUstream_st* shoalStream_t;

/** The CPU, running the GPU's source on host memory. It is for correctness, not speed. */
enum { SHOAL_DEVICE_HOST = -1 };

/** For the GPU that is current on this thread, else the first. */
shoalStatus_t shoalCreate(shoalHandle_t* handle);
/** For a GPU's ordinal, or SHOAL_DEVICE_HOST. */
shoalStatus_t shoalCreateOnDevice(shoalHandle_t* handle, int device);
/** Queued work goes on. It is waited for only if a workspace is freed. */
shoalStatus_t shoalDestroy(shoalHandle_t handle);

/** The stream of the calls in <shoal/batched.h>. It starts as null. */
shoalStatus_t shoalSetStream(shoalHandle_t handle, shoalStream_t stream);
shoalStatus_t shoalGetStream(shoalHandle_t handle, shoalStream_t* stream);

/** A kernel for one problem. Safe to run from many threads, and free to outlive its handle. */
typedef struct shoalPlan* shoalPlan_t;

/** The stride that gives every system the same input: what a stride of 0 means in C++ and in cuBLAS. */
enum { SHOAL_STRIDE_SHARED = INT32_MIN };

typedef struct {
  /** The elements, or under the layout `pointers` an array of pointers to them. Outputs are written. */
  const void* data;
  /** From system to system, in elements. 0 is the layout's default. */
  int64_t stride;
} shoalOperand_t;

/** The fields of C++'s shoal::Arguments. Those that a plan does not take stay zero. Later releases add
    fields only at the end, and take those past `size` as zero. The operands are in the order of
    shoal::operand_fields. */
typedef struct {
  size_t size; /**< sizeof(shoalArguments_t) */
  int64_t batch;
  shoalOperand_t a, pivots, b, x, y, c, tau, det, sign, logarithm, rcond;
  int32_t* info;
  int32_t* failures;
  /** One element each, in host memory. Null stands for the default. */
  const void* alpha;
  const void* beta;
  shoalOperand_t factors, alphas, betas, mask;
  /** The struct Data of an assembly, in host memory. */
  const void* data;
  size_t data_bytes;
  shoalOperand_t w, v, s, u, p, cutoff, q, r, rank, residuals;
  shoalOperand_t dl, d, du;
  /** In host memory: a leading dimension for each operand whose layout leaves it open, in the order of the
     fields above. Null makes them all packed. */
  const int64_t* lds;
} shoalArguments_t;

/** Does all the slow work for a problem in the text form, such as "gesv f64 n=3". */
shoalStatus_t shoalPlanCreate(shoalHandle_t handle, const char* problem, shoalPlan_t* plan);
/** Checks the arguments and queues the work. The host back end finishes before it returns. */
shoalStatus_t shoalPlanRun(shoalPlan_t plan, const shoalArguments_t* arguments, shoalStream_t stream);
/** Queued work goes on. It is waited for only if a workspace is freed. */
shoalStatus_t shoalPlanDestroy(shoalPlan_t plan);

#ifdef __cplusplus
}
#endif

#endif
