cmake_minimum_required(VERSION 3.22)
project(shoal VERSION 0.1.0 LANGUAGES CXX)

option(SHOAL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_BUILD_TOOLS "Build the shoal command, the examples and (with cuBLAS) the benchmark" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

include(GNUInstallDirs)
include(tools/cmake/dependencies.cmake)

# Each folder is a target that sees only the headers of the targets it links.
add_subdirectory(templates)
add_subdirectory(generator)
add_subdirectory(cache)
add_subdirectory(runtime)

enable_testing()
if(SHOAL_BUILD_TOOLS)
  add_subdirectory(tools/command)
  add_subdirectory(tools/bench)
  add_subdirectory(examples)
endif()
if(SHOAL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
