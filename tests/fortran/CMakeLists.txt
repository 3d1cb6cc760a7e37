# tests/install runs programs that use the module.
add_test(NAME fortran.module COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/module_test.py ${CMAKE_C_COMPILER}
                                     ${SHOAL_FORTRAN_COMPILER} ${PROJECT_BINARY_DIR}/bindings/fortran/shoal.f90)
if(NOT SHOAL_FORTRAN_COMPILER)
  set_property(TEST fortran.module PROPERTY DISABLED ON)
endif()
