# The two scripts that docs/cublas.md gives to sed.
set(page ${PROJECT_SOURCE_DIR}/docs/cublas.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "sed -i -E '([^']*)'" commands "${text}")
file(CONFIGURE OUTPUT keeping.sed CONTENT "@CMAKE_MATCH_1@" @ONLY)
string(REGEX MATCH "sed -i '([^']*)'" commands "${text}")
file(CONFIGURE OUTPUT dropping.sed CONTENT "@CMAKE_MATCH_1@" @ONLY)

function(rename_for_shoal file script)
  add_custom_command(OUTPUT renamed_${file} DEPENDS ${file} ${CMAKE_CURRENT_BINARY_DIR}/${script} VERBATIM
                     COMMAND sed ${ARGN} -f ${script} ${CMAKE_CURRENT_SOURCE_DIR}/${file} > renamed_${file})
endfunction()
rename_for_shoal(call.c dropping.sed)
rename_for_shoal(program.c dropping.sed)
rename_for_shoal(beside_cusolver.cpp keeping.sed -E)

add_library(shoal_renamed_call STATIC ${CMAKE_CURRENT_BINARY_DIR}/renamed_call.c)
target_include_directories(shoal_renamed_call PUBLIC .)
target_link_libraries(shoal_renamed_call PUBLIC shoal::c)

shoal_test(c BOTH_BACK_ENDS
           SOURCES batched_test.cpp group_test.cpp handle_test.cpp memory_test.cpp plans_test.cpp products_test.cpp
                   qr_test.cpp trial.cpp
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

if(TARGET CUDA::cusolver)
  add_executable(beside_cusolver ${CMAKE_CURRENT_BINARY_DIR}/renamed_beside_cusolver.cpp)
  target_link_libraries(beside_cusolver PRIVATE shoal::c CUDA::cusolver CUDA::cublas CUDA::cudart)
  add_test(NAME beside_cusolver.gpu COMMAND beside_cusolver)
  set_tests_properties(beside_cusolver.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu
                       ENVIRONMENT SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endif()
