# Makes shoal.f90, with the cuBLAS-shaped calls written out for each type.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS batched.f90.in)
file(READ batched.f90.in template)
set(letters S D C Z)
set(elements "real(c_float)" "real(c_double)" "complex(c_float_complex)" "complex(c_double_complex)")
set(batched "")
foreach(letter element IN ZIP_LISTS letters elements)
  string(CONFIGURE "${template}" bodies @ONLY)
  string(APPEND batched "${bodies}")
endforeach()
configure_file(shoal.f90.in shoal.f90 @ONLY)

# For a project that builds Shoal as part of itself, and has enabled Fortran. The warnings are those of C++.
if(CMAKE_Fortran_COMPILER_LOADED)
  set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
  include(target.cmake)
  shoal_add_fortran(${CMAKE_CURRENT_BINARY_DIR}/shoal.f90)
endif()
