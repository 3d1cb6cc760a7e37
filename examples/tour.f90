! A masked solve, an SVD and a tridiagonal solve, in buffers on a GPU. With the argument `host`, on the host
! back end.
program tour
  use shoal
  implicit none

  real(c_double) :: a(2, 2, 2) = reshape([2, 1, 1, 2, 0, 1, 4, 0], [2, 2, 2])
  real(c_double) :: b(2, 2) = reshape([4, 5, 16, 3], [2, 2])
  real(c_double) :: beside(3) = -1, diagonal(4) = 2, load(4) = [0, 0, 0, 5], zeros(4) = 0
  integer(c_int32_t) :: mask(2) = [0, 1]
  type(shoalHandle_t) :: handle
  type(shoalBuffer_t) :: buffers(8)
  type(shoalArguments_t) :: solve, svd, line
  integer :: buffer_count = 0
  character(len=8) :: place

  call get_command_argument(1, place)
  call check(shoalCreateOnDevice(handle, merge(SHOAL_DEVICE_HOST, SHOAL_DEVICE_CURRENT, place == "host")))

  ! The mask skips the first system, whose x stays as it was.
  solve%batch = 2
  solve%a%data = on_device(a, c_sizeof(a))
  solve%b%data = on_device(b, c_sizeof(b))
  solve%mask%data = on_device(mask, c_sizeof(mask))
  solve%x%data = on_device(zeros, c_sizeof(zeros))
  call show("gesv f64 n=2 masked", solve)  ! 0 0 3 4

  svd%batch = 2
  svd%a%data = on_device(a, c_sizeof(a))
  svd%u%data = on_device(a, c_sizeof(a))
  svd%v%data = on_device(a, c_sizeof(a))
  svd%s%data = on_device(zeros, c_sizeof(zeros))
  call show("gesvd f64 n=2 vectors=thin", svd)  ! 3 1 4 1

  line%batch = 1
  line%dl%data = on_device(beside, c_sizeof(beside))
  line%du = line%dl
  line%d%data = on_device(diagonal, c_sizeof(diagonal))
  line%b%data = on_device(load, c_sizeof(load))
  line%x%data = on_device(zeros, c_sizeof(zeros))
  call show("gtsv f64 n=4", line)  ! 1 2 3 4

  call check(shoalDestroy(handle))

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= SHOAL_STATUS_SUCCESS) error stop shoalGetLastErrorMessage()
  end subroutine

  ! The address of a copy in the device's memory.
  type(c_ptr) function on_device(values, bytes)
    type(*), intent(in) :: values(*)
    integer(c_size_t), intent(in) :: bytes
    buffer_count = buffer_count + 1
    call check(shoalBufferCreate(handle, bytes, buffers(buffer_count)))
    call check(shoalBufferUpload(buffers(buffer_count), values, bytes, c_null_ptr))
    on_device = shoalBufferData(buffers(buffer_count))
  end function

  ! Runs a problem, prints the four numbers in the buffer that was made last, and frees the buffers.
  subroutine show(problem, arguments)
    character(len=*), intent(in) :: problem
    type(shoalArguments_t), intent(in) :: arguments
    type(shoalPlan_t) :: plan
    real(c_double) :: found(4)
    integer :: i
    call check(shoalPlanCreate(handle, problem, plan))
    call check(shoalPlanRun(plan, arguments, c_null_ptr))
    call check(shoalBufferDownload(buffers(buffer_count), found, c_sizeof(found), c_null_ptr))
    print "(a, ':', 4f4.1)", problem, found
    call check(shoalPlanDestroy(plan))
    do i = 1, buffer_count
      call check(shoalBufferDestroy(buffers(i)))
    end do
    buffer_count = 0
  end subroutine

end program
