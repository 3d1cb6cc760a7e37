/* Shoal's C API: handles, statuses, buffers, and plans from the text form. <shoal/batched.h> adds the calls
   that have cuBLAS's shape, and <shoal/group.h> several devices. The Fortran module has all three.

   A struct that starts with `size` needs its own sizeof there. Later releases add fields only at the end, and
   take those past `size` as zero. */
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
  SHOAL_STATUS_NOT_SUPPORTED = 15,    /**< A size or an option that Shoal lacks, in <shoal/batched.h>. */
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

/** As "major.minor.patch". */
const char* shoalGetVersionString(void);

typedef int shoalType_t;
enum { SHOAL_TYPE_F32 = 0, SHOAL_TYPE_F64 = 1, SHOAL_TYPE_C64 = 2, SHOAL_TYPE_C128 = 3 };

/** As it is, transposed, or conjugated and transposed. */
typedef int shoalOperation_t;
enum { SHOAL_OP_N = 0, SHOAL_OP_T = 1, SHOAL_OP_C = 2 };

/** A device, its kernels and a stream. Threads may share a handle while none sets its stream. */
typedef struct shoalHandle* shoalHandle_t;

/** A cudaStream_t or CUstream. Null is the legacy default stream, however the caller was compiled. */
typedef struct CUstream_st* shoalStream_t;

/** A device is a GPU's ordinal, or one of these. */
enum {
  SHOAL_DEVICE_HOST = -1,   /**< The CPU, running the GPU's source. It is for correctness, not speed. */
  SHOAL_DEVICE_CURRENT = -2 /**< The GPU that is current on this thread, else the first. */
};

/** The GPUs that this process can use: 0 with no driver. */
shoalStatus_t shoalGetDeviceCount(int* count);

enum { SHOAL_SWITCH_DEFAULT = 0, SHOAL_SWITCH_ON = 1, SHOAL_SWITCH_OFF = -1 };

/** C++'s shoal::EngineOptions. A field that is left at zero has its default, which a variable may set. */
typedef struct {
  size_t size;
  const char* cache_dir;        /**< The writable cache; "" means none. */
  const char* read_only_caches; /**< Folders that are searched first, with colons between them. */
  const char* tuning;           /**< The file of results from `shoal tune`; "" means none. */
  int64_t workspace_cap;        /**< In bytes. */
  /** Gets a line for each kernel that is compiled or read from disk, on any thread but one at a time. It must
      not plan. */
  void (*log)(const char* line, void* log_data);
  void* log_data;
  int64_t cache_only; /**< A SHOAL_SWITCH. On, a kernel that no cache has is an error. */
} shoalOptions_t;

/** For SHOAL_DEVICE_CURRENT. */
shoalStatus_t shoalCreate(shoalHandle_t* handle);
shoalStatus_t shoalCreateOnDevice(shoalHandle_t* handle, int device);
/** The options are copied, and may be null. */
shoalStatus_t shoalCreateWithOptions(shoalHandle_t* handle, int device, const shoalOptions_t* options);
/** Queued work goes on. It is waited for only if a workspace is freed. */
shoalStatus_t shoalDestroy(shoalHandle_t handle);

/** The stream of the calls in <shoal/batched.h>. It starts as null. */
shoalStatus_t shoalSetStream(shoalHandle_t handle, shoalStream_t stream);
shoalStatus_t shoalGetStream(shoalHandle_t handle, shoalStream_t* stream);

/** Waits for the work on a stream. */
shoalStatus_t shoalSynchronize(shoalHandle_t handle, shoalStream_t stream);

/** Where a handle's plans got their kernels. */
typedef struct {
  int64_t memory_hits;
  int64_t disk_hits;
  int64_t compiled;
  int64_t unstored; /**< Of those compiled, the ones that the disk cache could not keep. */
} shoalCounters_t;

shoalStatus_t shoalGetCounters(shoalHandle_t handle, shoalCounters_t* counters);

/** Memory of a handle's device, for programs that use no CUDA runtime. Free to outlive the handle. */
typedef struct shoalBuffer* shoalBuffer_t;

/** The bytes are not initialised. */
shoalStatus_t shoalBufferCreate(shoalHandle_t handle, size_t bytes, shoalBuffer_t* buffer);
/** The address to give as an operand. Null if the buffer is null or empty. */
void* shoalBufferData(shoalBuffer_t buffer);
/** Copies start at the buffer's first byte, follow the stream's earlier work, and finish before they return.
 */
shoalStatus_t shoalBufferUpload(shoalBuffer_t buffer, const void* from, size_t bytes, shoalStream_t stream);
shoalStatus_t shoalBufferDownload(shoalBuffer_t buffer, void* to, size_t bytes, shoalStream_t stream);
shoalStatus_t shoalBufferDestroy(shoalBuffer_t buffer);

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

/** The fields of C++'s shoal::Arguments. Those that a plan does not take stay zero. The operands are in
    the order of shoal::operand_fields. */
typedef struct {
  size_t size;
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
/** The same for `count` systems of mixed orders, with a problem that has no n, such as "gesv f64". The lists
    are in host memory, and are read only by this call. Null offsets make each system follow the last. */
shoalStatus_t shoalPlanCreateMixed(shoalHandle_t handle, const char* problem, int64_t count,
                                   const int32_t* orders, const int64_t* matrix_offsets,
                                   const int64_t* side_offsets, shoalPlan_t* plan);
/** Starts that work on a background thread. A later shoalPlanCreate finds the result, or waits for it. A bad
    problem is refused at once; any other error reaches that later call. */
shoalStatus_t shoalPrepare(shoalHandle_t handle, const char* problem);
/** Checks the arguments and queues the work. The host back end finishes before it returns. */
shoalStatus_t shoalPlanRun(shoalPlan_t plan, const shoalArguments_t* arguments, shoalStream_t stream);
/** Runs an array of separate batches, all checked before any is queued, with the results of running them in
    turn. A product takes up to 16 in one launch. */
shoalStatus_t shoalPlanRunAll(shoalPlan_t plan, int64_t count, const shoalArguments_t* batches,
                              shoalStream_t stream);
/** Queued work goes on. It is waited for only if a workspace is freed. */
shoalStatus_t shoalPlanDestroy(shoalPlan_t plan);

#ifdef __cplusplus
}
#endif

#endif
