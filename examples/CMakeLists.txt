foreach(example adi_heat assembled_newton block_jacobi normals quickstart robertson tutorial)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE shoal::shoal)
endforeach()

# The README's program, on the host back end.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md)
file(READ ${PROJECT_SOURCE_DIR}/README.md readme)
string(REGEX MATCH "```cpp([^`]*)```" block "${readme}")
string(REPLACE "Device::cuda()" "Device::host()" program "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "@program@" @ONLY)
add_executable(readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
target_link_libraries(readme PRIVATE shoal::shoal)

add_test(NAME example.adi_heat COMMAND adi_heat)
add_test(NAME example.assembled_newton COMMAND assembled_newton)
add_test(NAME example.block_jacobi COMMAND block_jacobi)
add_test(NAME example.normals COMMAND normals)
add_test(NAME example.quickstart COMMAND quickstart host)
add_test(NAME example.readme COMMAND readme)
add_test(NAME example.robertson COMMAND robertson)
# AddressSanitizer may print a notice first.
set_tests_properties(example.quickstart example.readme PROPERTIES PASS_REGULAR_EXPRESSION "(^|\n)1\n2\n3\n4\n$")
set_tests_properties(example.adi_heat example.assembled_newton example.block_jacobi example.normals example.quickstart
                     example.readme example.robertson PROPERTIES ENVIRONMENT SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)

add_test(NAME example.tutorial
         COMMAND ${CMAKE_COMMAND} -DTUTORIAL=$<TARGET_FILE:tutorial> -DSHOAL=$<TARGET_FILE:shoal_command>
                 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/tutorial-files -P ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_page.cmake)
set_tests_properties(example.tutorial PROPERTIES ENVIRONMENT SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)

add_subdirectory(mpi)
add_subdirectory(own_kernel)
