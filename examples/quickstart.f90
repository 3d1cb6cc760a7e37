! Solves two systems of order 2 on the host back end. For a GPU, use shoalCreate and device addresses.
program quickstart
  use shoal
  implicit none

  real(c_double), target :: a(2, 2, 2) = reshape([2, 1, 1, 3, 0, 1, 4, 0], [2, 2, 2])
  real(c_double), target :: b(2, 2) = reshape([4, 7, 16, 3], [2, 2])
  real(c_double), target :: x(2, 2)
  integer(c_int32_t), target :: info(2)
  type(shoalHandle_t) :: handle
  type(shoalPlan_t) :: solve
  type(shoalArguments_t) :: arguments

  arguments%batch = 2
  arguments%a%data = c_loc(a)
  arguments%b%data = c_loc(b)
  arguments%x%data = c_loc(x)
  arguments%info = c_loc(info)

  call check(shoalCreateOnDevice(handle, SHOAL_DEVICE_HOST))
  call check(shoalPlanCreate(handle, "gesv f64 n=2", solve))
  call check(shoalPlanRun(solve, arguments, c_null_ptr))
  print "(i0)", nint(x)  ! 1, 2 and 3, 4
  call check(shoalPlanDestroy(solve))
  call check(shoalDestroy(handle))

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= SHOAL_STATUS_SUCCESS) error stop shoalGetLastErrorMessage()
  end subroutine

end program
