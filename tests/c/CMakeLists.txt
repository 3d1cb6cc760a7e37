# The command that docs/cublas.md gives.
foreach(file call.c program.c)
  add_custom_command(OUTPUT renamed_${file} DEPENDS ${file} VERBATIM
    COMMAND sed "s|cublas_v2.h|shoal/batched.h|; s/cublas/shoal/g; s/CUBLAS/SHOAL/g"
            ${CMAKE_CURRENT_SOURCE_DIR}/${file} > renamed_${file})
endforeach()
add_library(shoal_renamed_call STATIC ${CMAKE_CURRENT_BINARY_DIR}/renamed_call.c)
target_include_directories(shoal_renamed_call PUBLIC .)
target_link_libraries(shoal_renamed_call PUBLIC shoal::c)

shoal_test(c BOTH_BACK_ENDS SOURCES batched_test.cpp memory_test.cpp plans_test.cpp trial.cpp
           LIBRARIES shoal_embedding_support shoal_renamed_call shoal_reference)

# The operands that shoalArguments_t declares.
set(header ${PROJECT_SOURCE_DIR}/bindings/c/include/shoal/shoal.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} lines REGEX "^  shoalOperand_t ")
string(REGEX MATCHALL " [a-z_0-9]+" names "${lines}")
list(REMOVE_ITEM names " shoal")
list(TRANSFORM names REPLACE " (.+)" "SHOAL_OPERAND(\\1)")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT operand_names.inc CONTENT "@names@\n" @ONLY)
target_include_directories(test_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cudart)
  message(STATUS "cuBLAS not found: the comparison with it is not built")
  return()
endif()
add_executable(program_for_cublas call.c program.c)
target_link_libraries(program_for_cublas PRIVATE CUDA::cublas CUDA::cudart)
add_executable(program_for_shoal ${CMAKE_CURRENT_BINARY_DIR}/renamed_program.c)
target_link_libraries(program_for_shoal PRIVATE shoal_renamed_call CUDA::cudart)
target_sources(test_c PRIVATE cublas_test.cpp)
add_dependencies(test_c program_for_cublas program_for_shoal)
