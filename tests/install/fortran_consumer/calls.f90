! Each way in which the module passes something to C or takes it back, on the host back end.
module logging
  use shoal
  implicit none
contains
  subroutine count_line(line, lines) bind(c)
    character(kind=c_char), intent(in) :: line(*)
    integer(c_int), intent(inout) :: lines
    if (line(1) /= c_null_char) lines = lines + 1
  end subroutine
end module

program calls
  use logging
  implicit none

  type(shoalHandle_t) :: handle
  type(shoalPlan_t) :: plan
  type(shoalCounters_t) :: counters
  integer(c_int), target :: lines = 0

  call check(shoalCreateWithOptions(handle, SHOAL_DEVICE_HOST, &
                                    shoalOptions_t(log=c_funloc(count_line), log_data=c_loc(lines))))
  call strings()
  call mixed_orders()
  call products()
  call large_product()
  call check(shoalGetCounters(handle, counters))
  call expect(lines > 0 .and. lines == counters%disk_hits + counters%compiled, "the log")
  call check(shoalDestroy(handle))

contains

  subroutine expect(holds, subject)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: subject
    if (.not. holds) error stop "wrong: " // subject
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    call expect(status == SHOAL_STATUS_SUCCESS, shoalGetLastErrorMessage())
  end subroutine

  subroutine strings()
    character(len=40) :: padded = "gesv f16 n=3"
    call expect(len(shoalGetLastErrorMessage()) == 0, "the first message")
    call expect(shoalPlanCreate(handle, padded, plan) == SHOAL_STATUS_INVALID_VALUE, "a bad problem's status")
    call expect(index(shoalGetLastErrorMessage(), "unknown type 'f16'") > 0, "a bad problem's message")
    call expect(shoalGetStatusName(SHOAL_STATUS_CACHE_MISS) == "SHOAL_STATUS_CACHE_MISS", "a status's name")
    call expect(shoalGetStatusString(SHOAL_STATUS_ALLOC_FAILED) == "out of memory", "a status's meaning")
    call expect(verify(shoalGetVersionString(), "0123456789.") == 0, "the version")
    call check(shoalPrepare(handle, "gesv f64 n=0"))
  end subroutine

  subroutine mixed_orders()
    real(c_double), target :: a(2) = [2, 3], x(2) = [5, 7], y(2, 2)
    type(shoalArguments_t) :: batches(2)
    y = -1  ! which an optimiser must not take to last
    call check(shoalPlanCreateMixed(handle, "gemv f64", 2_c_int64_t, [1, 1], &
                                    matrix_offsets=[1_c_int64_t, 0_c_int64_t], plan=plan))
    batches = shoalArguments_t(batch=2, a=shoalOperand_t(c_loc(a)), x=shoalOperand_t(c_loc(x)))
    batches(1)%y%data = c_loc(y(1, 1))
    batches(2)%x%data = c_loc(y(1, 1))
    batches(2)%y%data = c_loc(y(1, 2))
    call check(shoalPlanRunAll(plan, 2_c_int64_t, batches, c_null_ptr))
    call expect(all(nint(y) == reshape([15, 14, 45, 28], [2, 2])), "two mixed batches")
    call check(shoalPlanDestroy(plan))
  end subroutine

  subroutine products()
    complex(c_float_complex), target :: a = (0, 2), b(2) = [1, 3], c(2) = 1
    integer :: info
    call check(shoalCgemmStridedBatched(handle, SHOAL_OP_C, SHOAL_OP_N, 1, 1, 1, (2.0, 0.0), c_loc(a), 1, &
                                        0_c_long_long, c_loc(b), 1, 1_c_long_long, (1.0, 0.0), c_loc(c), 1, &
                                        1_c_long_long, 2))
    call expect(all(abs(c - [(1, -4), (1, -12)]) < 1e-6), "a strided product")
    call expect(shoalDgeqrfBatched(handle, 3, 2, c_null_ptr, 2, c_null_ptr, info, 0) /= 0, "a short lda")
    call expect(info == -4, "the place of a short lda")
    call expect(shoalDgeqrfBatched(handle, 3, -2, c_null_ptr, 3, c_null_ptr, info, 0) /= 0, "a negative n")
    call expect(info == -2, "the second call of a function")
  end subroutine

  subroutine large_product()
    real(c_double), target :: a(2, 2) = reshape([1, 2, 3, 4], [2, 2]), c(2, 2)
    type(shoalGroup_t) :: group
    type(shoalDistributed_t) :: spread
    type(shoalMatrix_t) :: whole
    type(shoalTraffic_t) :: traffic
    c = -1
    call check(shoalGroupCreate(group, 2, [SHOAL_DEVICE_HOST, SHOAL_DEVICE_HOST], 0_c_int64_t))
    call check(shoalDistributedCreate(group, SHOAL_TYPE_F64, 2_c_int64_t, 2_c_int64_t, SHOAL_SPLIT_ROWS, spread))
    whole = shoalMatrix_t(c_loc(a), 2, 2)
    call check(shoalGroupGemm(group, shoalLargeGemm_t(type=SHOAL_TYPE_F64, op_a=SHOAL_OP_T, a=whole, b=whole, &
                                                      c=shoalMatrix_t(distributed=spread)), traffic, c_null_ptr))
    call check(shoalGroupCopy(group, SHOAL_TYPE_F64, shoalMatrix_t(distributed=spread), &
                              shoalMatrix_t(c_loc(c), 2, 2), c_null_ptr))
    call expect(all(nint(c) == nint(matmul(transpose(a), a))) .and. traffic%bytes > 0, "a large product")
    call check(shoalDistributedDestroy(spread))
    call check(shoalGroupDestroy(group))
  end subroutine

end program
