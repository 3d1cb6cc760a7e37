! Shoal's C API for Fortran 2018, with the names, arguments and meanings of <shoal/shoal.h>, <shoal/group.h>
! and <shoal/batched.h>. Compile this file with your own compiler, and link the C library.
!
! Text is a Fortran string. An address in the device's memory, and a stream, are a c_ptr. The component `size`
! is already set, and an argument that may be null in C is optional.
module shoal
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: SHOAL_STATUS_SUCCESS = 0, SHOAL_STATUS_NOT_INITIALIZED = 1, &
        SHOAL_STATUS_ALLOC_FAILED = 3, SHOAL_STATUS_INVALID_VALUE = 7, SHOAL_STATUS_EXECUTION_FAILED = 13, &
        SHOAL_STATUS_INTERNAL_ERROR = 14, SHOAL_STATUS_NOT_SUPPORTED = 15, SHOAL_STATUS_CACHE_MISS = 100, &
        SHOAL_STATUS_ARCH_MISMATCH = 8, SHOAL_STATUS_MAPPING_ERROR = 11, SHOAL_STATUS_LICENSE_ERROR = 16
    enumerator :: SHOAL_TYPE_F32 = 0, SHOAL_TYPE_F64 = 1, SHOAL_TYPE_C64 = 2, SHOAL_TYPE_C128 = 3
    enumerator :: SHOAL_OP_N = 0, SHOAL_OP_T = 1, SHOAL_OP_C = 2
    enumerator :: SHOAL_DEVICE_HOST = -1, SHOAL_DEVICE_CURRENT = -2
    enumerator :: SHOAL_SWITCH_DEFAULT = 0, SHOAL_SWITCH_ON = 1, SHOAL_SWITCH_OFF = -1
    enumerator :: SHOAL_ROUTE_SAME_DEVICE = 0, SHOAL_ROUTE_PEER = 1, SHOAL_ROUTE_HOST = 2
    enumerator :: SHOAL_SPLIT_ROWS = 0, SHOAL_SPLIT_COLUMNS = 1, SHOAL_SPLIT_REPLICATED = 2
    enumerator :: SHOAL_DISTRIBUTION_AUTOMATIC = 0, SHOAL_DISTRIBUTION_COLUMNS = 1, &
        SHOAL_DISTRIBUTION_ROWS = 2, SHOAL_DISTRIBUTION_INNER = 3
    enumerator :: SHOAL_SIDE_LEFT = 0, SHOAL_SIDE_RIGHT = 1
    enumerator :: SHOAL_FILL_MODE_LOWER = 0, SHOAL_FILL_MODE_UPPER = 1
    enumerator :: SHOAL_DIAG_NON_UNIT = 0, SHOAL_DIAG_UNIT = 1
    enumerator :: SHOAL_POINTER_MODE_HOST = 0, SHOAL_POINTER_MODE_DEVICE = 1
  end enum

  integer(c_int64_t), parameter :: SHOAL_STRIDE_SHARED = -2_c_int64_t**31

  type, bind(c) :: shoalHandle_t
    type(c_ptr) :: address = c_null_ptr
  end type

  type, bind(c) :: shoalBuffer_t
    type(c_ptr) :: address = c_null_ptr
  end type

  type, bind(c) :: shoalPlan_t
    type(c_ptr) :: address = c_null_ptr
  end type

  type, bind(c) :: shoalGroup_t
    type(c_ptr) :: address = c_null_ptr
  end type

  type, bind(c) :: shoalDistributed_t
    type(c_ptr) :: address = c_null_ptr
  end type

  type, bind(c) :: shoalOptions_t
    integer(c_size_t) :: size = 64
    ! Each is the c_loc of a string that ends in c_null_char.
    type(c_ptr) :: cache_dir = c_null_ptr, read_only_caches = c_null_ptr, tuning = c_null_ptr
    integer(c_int64_t) :: workspace_cap = 0
    type(c_funptr) :: log = c_null_funptr
    type(c_ptr) :: log_data = c_null_ptr
    integer(c_int64_t) :: cache_only = SHOAL_SWITCH_DEFAULT
  end type

  type, bind(c) :: shoalCounters_t
    integer(c_int64_t) :: memory_hits = 0, disk_hits = 0, compiled = 0, unstored = 0
  end type

  type, bind(c) :: shoalOperand_t
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: stride = 0
  end type

  type(shoalOperand_t), parameter, private :: unset = shoalOperand_t()

  type, bind(c) :: shoalArguments_t
    integer(c_size_t) :: size = 520
    integer(c_int64_t) :: batch = 0
    type(shoalOperand_t) :: a = unset, pivots = unset, b = unset, x = unset, y = unset, c = unset, tau = unset
    type(shoalOperand_t) :: det = unset, sign = unset, logarithm = unset, rcond = unset
    type(c_ptr) :: info = c_null_ptr, failures = c_null_ptr, alpha = c_null_ptr, beta = c_null_ptr
    type(shoalOperand_t) :: factors = unset, alphas = unset, betas = unset, mask = unset
    type(c_ptr) :: data = c_null_ptr
    integer(c_size_t) :: data_bytes = 0
    type(shoalOperand_t) :: w = unset, v = unset, s = unset, u = unset, p = unset, cutoff = unset
    type(shoalOperand_t) :: q = unset, r = unset, rank = unset, residuals = unset
    type(shoalOperand_t) :: dl = unset, d = unset, du = unset
    type(c_ptr) :: lds = c_null_ptr
  end type

  type, bind(c) :: shoalPart_t
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: first_row = 0, rows = 0, first_column = 0, columns = 0
  end type

  type, bind(c) :: shoalMatrix_t
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: rows = 0, columns = 0, ld = 0
    type(shoalDistributed_t) :: distributed = shoalDistributed_t()
  end type

  type, bind(c) :: shoalLargeGemm_t
    integer(c_size_t) :: size = 160
    integer(c_int) :: type
    integer(c_int) :: op_a = SHOAL_OP_N, op_b = SHOAL_OP_N, distribution = SHOAL_DISTRIBUTION_AUTOMATIC
    type(shoalMatrix_t) :: a = shoalMatrix_t(), b = shoalMatrix_t(), c = shoalMatrix_t()
    type(c_ptr) :: alpha = c_null_ptr, beta = c_null_ptr
  end type

  type, bind(c) :: shoalTraffic_t
    integer(c_int) :: distribution = SHOAL_DISTRIBUTION_AUTOMATIC
    integer(c_int64_t) :: bytes = 0
  end type

  ! Handles, buffers and plans.
  interface
    integer(c_int) function shoalGetDeviceCount(count) bind(c, name="shoalGetDeviceCount")
      import
      integer(c_int), intent(out) :: count
    end function
    integer(c_int) function shoalCreate(handle) bind(c, name="shoalCreate")
      import
      type(shoalHandle_t), intent(out) :: handle
    end function
    integer(c_int) function shoalCreateOnDevice(handle, device) bind(c, name="shoalCreateOnDevice")
      import
      type(shoalHandle_t), intent(out) :: handle
      integer(c_int), value :: device
    end function
    integer(c_int) function shoalCreateWithOptions(handle, device, options) &
        bind(c, name="shoalCreateWithOptions")
      import
      type(shoalHandle_t), intent(out) :: handle
      integer(c_int), value :: device
      type(shoalOptions_t), intent(in), optional :: options
    end function
    integer(c_int) function shoalDestroy(handle) bind(c, name="shoalDestroy")
      import
      type(shoalHandle_t), value :: handle
    end function
    integer(c_int) function shoalSetStream(handle, stream) bind(c, name="shoalSetStream")
      import
      type(shoalHandle_t), value :: handle
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalGetStream(handle, stream) bind(c, name="shoalGetStream")
      import
      type(shoalHandle_t), value :: handle
      type(c_ptr), intent(out) :: stream
    end function
    integer(c_int) function shoalSynchronize(handle, stream) bind(c, name="shoalSynchronize")
      import
      type(shoalHandle_t), value :: handle
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalGetCounters(handle, counters) bind(c, name="shoalGetCounters")
      import
      type(shoalHandle_t), value :: handle
      type(shoalCounters_t), intent(out) :: counters
    end function
    integer(c_int) function shoalBufferCreate(handle, bytes, buffer) bind(c, name="shoalBufferCreate")
      import
      type(shoalHandle_t), value :: handle
      integer(c_size_t), value :: bytes
      type(shoalBuffer_t), intent(out) :: buffer
    end function
    type(c_ptr) function shoalBufferData(buffer) bind(c, name="shoalBufferData")
      import
      type(shoalBuffer_t), value :: buffer
    end function
    integer(c_int) function shoalBufferUpload(buffer, from, bytes, stream) &
        bind(c, name="shoalBufferUpload")
      import
      type(shoalBuffer_t), value :: buffer
      type(*), intent(in) :: from(*)
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalBufferDownload(buffer, to, bytes, stream) &
        bind(c, name="shoalBufferDownload")
      import
      type(shoalBuffer_t), value :: buffer
      type(*) :: to(*)
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalBufferDestroy(buffer) bind(c, name="shoalBufferDestroy")
      import
      type(shoalBuffer_t), value :: buffer
    end function
    integer(c_int) function shoalPlanRun(plan, arguments, stream) bind(c, name="shoalPlanRun")
      import
      type(shoalPlan_t), value :: plan
      type(shoalArguments_t), intent(in) :: arguments
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalPlanRunAll(plan, count, batches, stream) bind(c, name="shoalPlanRunAll")
      import
      type(shoalPlan_t), value :: plan
      integer(c_int64_t), value :: count
      type(shoalArguments_t), intent(in) :: batches(*)
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalPlanDestroy(plan) bind(c, name="shoalPlanDestroy")
      import
      type(shoalPlan_t), value :: plan
    end function
  end interface

  ! Several devices.
  interface
    integer(c_int) function shoalGroupCreate(group, count, devices, memory_cap, options) &
        bind(c, name="shoalGroupCreate")
      import
      type(shoalGroup_t), intent(out) :: group
      integer(c_int), value :: count
      integer(c_int), intent(in), optional :: devices(*)
      integer(c_int64_t), value :: memory_cap
      type(shoalOptions_t), intent(in), optional :: options
    end function
    integer(c_int) function shoalGroupDestroy(group) bind(c, name="shoalGroupDestroy")
      import
      type(shoalGroup_t), value :: group
    end function
    integer(c_int) function shoalGroupGetCount(group, count) bind(c, name="shoalGroupGetCount")
      import
      type(shoalGroup_t), value :: group
      integer(c_int), intent(out) :: count
    end function
    integer(c_int) function shoalGroupGetDevice(group, member, device) bind(c, name="shoalGroupGetDevice")
      import
      type(shoalGroup_t), value :: group
      integer(c_int), value :: member
      integer(c_int), intent(out) :: device
    end function
    integer(c_int) function shoalGroupGetRoute(group, from, to, route) bind(c, name="shoalGroupGetRoute")
      import
      type(shoalGroup_t), value :: group
      integer(c_int), value :: from, to
      integer(c_int), intent(out) :: route
    end function
    integer(c_int) function shoalGroupRun(group, plan, arguments, stream) bind(c, name="shoalGroupRun")
      import
      type(shoalGroup_t), value :: group
      type(shoalPlan_t), value :: plan
      type(shoalArguments_t), intent(in) :: arguments
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalGroupCopy(group, type, from, to, stream) bind(c, name="shoalGroupCopy")
      import
      type(shoalGroup_t), value :: group
      integer(c_int), value :: type
      type(shoalMatrix_t), intent(in) :: from, to
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalGroupGemm(group, product, traffic, stream) bind(c, name="shoalGroupGemm")
      import
      type(shoalGroup_t), value :: group
      type(shoalLargeGemm_t), intent(in) :: product
      type(shoalTraffic_t), intent(out), optional :: traffic
      type(c_ptr), value :: stream
    end function
    integer(c_int) function shoalDistributedCreate(group, type, rows, columns, split, matrix) &
        bind(c, name="shoalDistributedCreate")
      import
      type(shoalGroup_t), value :: group
      integer(c_int), value :: type, split
      integer(c_int64_t), value :: rows, columns
      type(shoalDistributed_t), intent(out) :: matrix
    end function
    integer(c_int) function shoalDistributedGetPart(matrix, member, part) &
        bind(c, name="shoalDistributedGetPart")
      import
      type(shoalDistributed_t), value :: matrix
      integer(c_int), value :: member
      type(shoalPart_t), intent(out) :: part
    end function
    integer(c_int) function shoalDistributedDestroy(matrix) bind(c, name="shoalDistributedDestroy")
      import
      type(shoalDistributed_t), value :: matrix
    end function
  end interface

  ! cuBLAS's shapes. alpha and beta are scalars of the call's own type, which the compiler cannot check.
  abstract interface
    integer(c_int) function shoal_getrf(handle, n, A, lda, P, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: n, lda, batchSize
      type(c_ptr), value :: A, P, info
    end function
    integer(c_int) function shoal_getrs(handle, trans, n, nrhs, A, lda, P, B, ldb, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: trans, n, nrhs, lda, ldb, batchSize
      type(c_ptr), value :: A, P, B
      integer(c_int), intent(out) :: info
    end function
    integer(c_int) function shoal_getri(handle, n, A, lda, P, C, ldc, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: n, lda, ldc, batchSize
      type(c_ptr), value :: A, P, C, info
    end function
    integer(c_int) function shoal_matinv(handle, n, A, lda, Ainv, lda_inv, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: n, lda, lda_inv, batchSize
      type(c_ptr), value :: A, Ainv, info
    end function
    integer(c_int) function shoal_trsm(handle, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, &
        batchCount) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: side, uplo, trans, diag, m, n, lda, ldb, batchCount
      type(*), intent(in) :: alpha
      type(c_ptr), value :: A, B
    end function
    integer(c_int) function shoal_gesv(handle, n, nrhs, A, lda, B, ldb, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: n, nrhs, lda, ldb, batchSize
      type(c_ptr), value :: A, B, info
    end function
    integer(c_int) function shoal_geqrf(handle, m, n, A, lda, Tau, info, batchSize) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: m, n, lda, batchSize
      type(c_ptr), value :: A, Tau
      integer(c_int), intent(out) :: info
    end function
    integer(c_int) function shoal_gels(handle, trans, m, n, nrhs, A, lda, C, ldc, info, devInfo, batchSize) &
        bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: trans, m, n, nrhs, lda, ldc, batchSize
      type(c_ptr), value :: A, C, devInfo
      integer(c_int), intent(out) :: info
    end function
    integer(c_int) function shoal_gemv(handle, trans, m, n, alpha, A, lda, x, incx, beta, y, incy, &
        batchCount) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: trans, m, n, lda, incx, incy, batchCount
      type(*), intent(in) :: alpha, beta
      type(c_ptr), value :: A, x, y
    end function
    integer(c_int) function shoal_gemv_strided(handle, trans, m, n, alpha, A, lda, strideA, x, incx, &
        stridex, beta, y, incy, stridey, batchCount) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: trans, m, n, lda, incx, incy, batchCount
      type(*), intent(in) :: alpha, beta
      type(c_ptr), value :: A, x, y
      integer(c_long_long), value :: strideA, stridex, stridey
    end function
    integer(c_int) function shoal_gemm(handle, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, &
        ldc, batchCount) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: transa, transb, m, n, k, lda, ldb, ldc, batchCount
      type(*), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C
    end function
    integer(c_int) function shoal_gemm_strided(handle, transa, transb, m, n, k, alpha, A, lda, strideA, B, &
        ldb, strideB, beta, C, ldc, strideC, batchCount) bind(c)
      import
      type(shoalHandle_t), value :: handle
      integer(c_int), value :: transa, transb, m, n, k, lda, ldb, ldc, batchCount
      type(*), intent(in) :: alpha, beta
      type(c_ptr), value :: A, B, C
      integer(c_long_long), value :: strideA, strideB, strideC
    end function
  end interface

  procedure(shoal_getrf), bind(c, name="shoalSgetrfBatched") :: shoalSgetrfBatched
  procedure(shoal_getrf), bind(c, name="shoalDgetrfBatched") :: shoalDgetrfBatched
  procedure(shoal_getrf), bind(c, name="shoalCgetrfBatched") :: shoalCgetrfBatched
  procedure(shoal_getrf), bind(c, name="shoalZgetrfBatched") :: shoalZgetrfBatched
  procedure(shoal_getrs), bind(c, name="shoalSgetrsBatched") :: shoalSgetrsBatched
  procedure(shoal_getrs), bind(c, name="shoalDgetrsBatched") :: shoalDgetrsBatched
  procedure(shoal_getrs), bind(c, name="shoalCgetrsBatched") :: shoalCgetrsBatched
  procedure(shoal_getrs), bind(c, name="shoalZgetrsBatched") :: shoalZgetrsBatched
  procedure(shoal_getri), bind(c, name="shoalSgetriBatched") :: shoalSgetriBatched
  procedure(shoal_getri), bind(c, name="shoalDgetriBatched") :: shoalDgetriBatched
  procedure(shoal_getri), bind(c, name="shoalCgetriBatched") :: shoalCgetriBatched
  procedure(shoal_getri), bind(c, name="shoalZgetriBatched") :: shoalZgetriBatched
  procedure(shoal_matinv), bind(c, name="shoalSmatinvBatched") :: shoalSmatinvBatched
  procedure(shoal_matinv), bind(c, name="shoalDmatinvBatched") :: shoalDmatinvBatched
  procedure(shoal_matinv), bind(c, name="shoalCmatinvBatched") :: shoalCmatinvBatched
  procedure(shoal_matinv), bind(c, name="shoalZmatinvBatched") :: shoalZmatinvBatched
  procedure(shoal_trsm), bind(c, name="shoalStrsmBatched") :: shoalStrsmBatched
  procedure(shoal_trsm), bind(c, name="shoalDtrsmBatched") :: shoalDtrsmBatched
  procedure(shoal_trsm), bind(c, name="shoalCtrsmBatched") :: shoalCtrsmBatched
  procedure(shoal_trsm), bind(c, name="shoalZtrsmBatched") :: shoalZtrsmBatched
  procedure(shoal_gesv), bind(c, name="shoalSgesvBatched") :: shoalSgesvBatched
  procedure(shoal_gesv), bind(c, name="shoalDgesvBatched") :: shoalDgesvBatched
  procedure(shoal_gesv), bind(c, name="shoalCgesvBatched") :: shoalCgesvBatched
  procedure(shoal_gesv), bind(c, name="shoalZgesvBatched") :: shoalZgesvBatched
  procedure(shoal_geqrf), bind(c, name="shoalSgeqrfBatched") :: shoalSgeqrfBatched
  procedure(shoal_geqrf), bind(c, name="shoalDgeqrfBatched") :: shoalDgeqrfBatched
  procedure(shoal_geqrf), bind(c, name="shoalCgeqrfBatched") :: shoalCgeqrfBatched
  procedure(shoal_geqrf), bind(c, name="shoalZgeqrfBatched") :: shoalZgeqrfBatched
  procedure(shoal_gels), bind(c, name="shoalSgelsBatched") :: shoalSgelsBatched
  procedure(shoal_gels), bind(c, name="shoalDgelsBatched") :: shoalDgelsBatched
  procedure(shoal_gels), bind(c, name="shoalCgelsBatched") :: shoalCgelsBatched
  procedure(shoal_gels), bind(c, name="shoalZgelsBatched") :: shoalZgelsBatched
  procedure(shoal_gemv), bind(c, name="shoalSgemvBatched") :: shoalSgemvBatched
  procedure(shoal_gemv), bind(c, name="shoalDgemvBatched") :: shoalDgemvBatched
  procedure(shoal_gemv), bind(c, name="shoalCgemvBatched") :: shoalCgemvBatched
  procedure(shoal_gemv), bind(c, name="shoalZgemvBatched") :: shoalZgemvBatched
  procedure(shoal_gemv_strided), bind(c, name="shoalSgemvStridedBatched") :: shoalSgemvStridedBatched
  procedure(shoal_gemv_strided), bind(c, name="shoalDgemvStridedBatched") :: shoalDgemvStridedBatched
  procedure(shoal_gemv_strided), bind(c, name="shoalCgemvStridedBatched") :: shoalCgemvStridedBatched
  procedure(shoal_gemv_strided), bind(c, name="shoalZgemvStridedBatched") :: shoalZgemvStridedBatched
  procedure(shoal_gemm), bind(c, name="shoalSgemmBatched") :: shoalSgemmBatched
  procedure(shoal_gemm), bind(c, name="shoalDgemmBatched") :: shoalDgemmBatched
  procedure(shoal_gemm), bind(c, name="shoalCgemmBatched") :: shoalCgemmBatched
  procedure(shoal_gemm), bind(c, name="shoalZgemmBatched") :: shoalZgemmBatched
  procedure(shoal_gemm_strided), bind(c, name="shoalSgemmStridedBatched") :: shoalSgemmStridedBatched
  procedure(shoal_gemm_strided), bind(c, name="shoalDgemmStridedBatched") :: shoalDgemmStridedBatched
  procedure(shoal_gemm_strided), bind(c, name="shoalCgemmStridedBatched") :: shoalCgemmStridedBatched
  procedure(shoal_gemm_strided), bind(c, name="shoalZgemmStridedBatched") :: shoalZgemmStridedBatched

  private :: string_at

contains

  ! Those that take or give C's strings.

  integer(c_int) function shoalPlanCreate(handle, problem, plan) result(status)
    type(shoalHandle_t), intent(in) :: handle
    character(len=*), intent(in) :: problem
    type(shoalPlan_t), intent(out) :: plan
    interface
      integer(c_int) function c_create(handle, problem, plan) bind(c, name="shoalPlanCreate")
        import
        type(shoalHandle_t), value :: handle
        character(kind=c_char), intent(in) :: problem(*)
        type(shoalPlan_t), intent(out) :: plan
      end function
    end interface
    status = c_create(handle, problem // c_null_char, plan)
  end function

  integer(c_int) function shoalPlanCreateMixed(handle, problem, count, orders, matrix_offsets, side_offsets, &
      plan) result(status)
    type(shoalHandle_t), intent(in) :: handle
    character(len=*), intent(in) :: problem
    integer(c_int64_t), intent(in) :: count
    integer(c_int32_t), intent(in) :: orders(count)
    integer(c_int64_t), intent(in), optional :: matrix_offsets(count), side_offsets(count)
    type(shoalPlan_t), intent(out) :: plan
    interface
      integer(c_int) function c_create_mixed(handle, problem, count, orders, matrix_offsets, side_offsets, &
          plan) bind(c, name="shoalPlanCreateMixed")
        import
        type(shoalHandle_t), value :: handle
        character(kind=c_char), intent(in) :: problem(*)
        integer(c_int64_t), value :: count
        integer(c_int32_t), intent(in) :: orders(*)
        integer(c_int64_t), intent(in), optional :: matrix_offsets(*), side_offsets(*)
        type(shoalPlan_t), intent(out) :: plan
      end function
    end interface
    status = c_create_mixed(handle, problem // c_null_char, count, orders, matrix_offsets, side_offsets, plan)
  end function

  integer(c_int) function shoalPrepare(handle, problem) result(status)
    type(shoalHandle_t), intent(in) :: handle
    character(len=*), intent(in) :: problem
    interface
      integer(c_int) function c_prepare(handle, problem) bind(c, name="shoalPrepare")
        import
        type(shoalHandle_t), value :: handle
        character(kind=c_char), intent(in) :: problem(*)
      end function
    end interface
    status = c_prepare(handle, problem // c_null_char)
  end function

  function shoalGetStatusName(status) result(text)
    integer(c_int), intent(in) :: status
    character(len=:), allocatable :: text
    interface
      type(c_ptr) function c_name(status) bind(c, name="shoalGetStatusName")
        import
        integer(c_int), value :: status
      end function
    end interface
    call string_at(c_name(status), text)
  end function

  function shoalGetStatusString(status) result(text)
    integer(c_int), intent(in) :: status
    character(len=:), allocatable :: text
    interface
      type(c_ptr) function c_meaning(status) bind(c, name="shoalGetStatusString")
        import
        integer(c_int), value :: status
      end function
    end interface
    call string_at(c_meaning(status), text)
  end function

  function shoalGetLastErrorMessage() result(text)
    character(len=:), allocatable :: text
    interface
      type(c_ptr) function c_message() bind(c, name="shoalGetLastErrorMessage")
        import
      end function
    end interface
    call string_at(c_message(), text)
  end function

  function shoalGetVersionString() result(text)
    character(len=:), allocatable :: text
    interface
      type(c_ptr) function c_version() bind(c, name="shoalGetVersionString")
        import
      end function
    end interface
    call string_at(c_version(), text)
  end function

  subroutine string_at(address, text)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function c_length(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
      end function
    end interface
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(len=size(letters)) :: text)
    text = transfer(letters, text)
  end subroutine

end module
