# What shifts, assemblies, mixed batches and headers do whatever the family. tests/common checks their answers.
shoal_test(forms BOTH_BACK_ENDS SOURCES assembly_test.cpp header_test.cpp mixed_test.cpp shift_test.cpp
           LIBRARIES shoal_harness)

if(SHOAL_BUILD_TOOLS AND SHOAL_NVCC)
  add_test(NAME forms.blackwell_headers COMMAND ${CMAKE_COMMAND} -D SHOAL=$<TARGET_FILE:shoal_command> -D NVCC=${SHOAL_NVCC}
                                                -P ${CMAKE_CURRENT_SOURCE_DIR}/blackwell_headers.cmake)
  set_tests_properties(forms.blackwell_headers PROPERTIES SKIP_REGULAR_EXPRESSION "Unsupported gpu architecture")
endif()
