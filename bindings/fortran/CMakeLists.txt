# For a project that builds Shoal as part of itself, and has enabled Fortran. The warnings are those of C++.
if(CMAKE_Fortran_COMPILER_LOADED)
  set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
  include(target.cmake)
  shoal_add_fortran(shoal.f90)
endif()
