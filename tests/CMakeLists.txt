find_package(doctest REQUIRED)

add_library(shoal_test_support STATIC support/main.cpp support/scratch.cpp)
target_include_directories(shoal_test_support PUBLIC support)
target_link_libraries(shoal_test_support PUBLIC shoal_internal doctest::doctest)

# shoal_test(NAME [BOTH_BACK_ENDS] SOURCES file... [LIBRARIES target...])
# Builds test_NAME. With BOTH_BACK_ENDS the same bodies run as NAME.host and as NAME.gpu, which is
# skipped where there is no GPU.
function(shoal_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg BOTH_BACK_ENDS "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE shoal_test_support ${arg_LIBRARIES})
  set(cache SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
  if(arg_BOTH_BACK_ENDS)
    add_test(NAME ${name}.host COMMAND test_${name})
    add_test(NAME ${name}.gpu COMMAND test_${name})
    set_tests_properties(${name}.host PROPERTIES ENVIRONMENT "${cache};SHOAL_TEST_DEVICE=host")
    set_tests_properties(${name}.gpu PROPERTIES ENVIRONMENT "${cache};SHOAL_TEST_DEVICE=cuda"
                                                SKIP_RETURN_CODE 77 LABELS gpu)
  else()
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${cache}")
  endif()
endfunction()

add_subdirectory(cache)
add_subdirectory(generator)
add_subdirectory(numerics)
add_subdirectory(runtime)
if(SHOAL_BUILD_TOOLS)
  add_subdirectory(command)
endif()
