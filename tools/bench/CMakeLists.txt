find_package(Python3 3.10 QUIET)
add_test(NAME bench.tables COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/tables_test.py)
set_tests_properties(bench.tables PROPERTIES DISABLED $<NOT:$<BOOL:${Python3_FOUND}>>)

find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cudart)
  message(STATUS "cuBLAS not found: the benchmark is not built")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(shoal_bench
  cublas_peer.cpp cusolverdx_peer.cpp forms.cpp group.cpp latency.cpp magma_memory.cpp magma_peer.cpp main.cpp
  measure.cpp peers.cpp report.cpp suites.cpp)
target_link_libraries(shoal_bench PRIVATE shoal_workload CUDA::cublas CUDA::cudart CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
# No test runs it, and the sanitizers are slow to compile.
target_compile_options(shoal_bench PRIVATE -fno-sanitize=all)
target_link_options(shoal_bench PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/magma_memory.exports)
if(TARGET CUDA::cusolver)
  target_sources(shoal_bench PRIVATE cusolver_peer.cpp cusolver_spectral_peer.cpp large.cpp)
  target_link_libraries(shoal_bench PRIVATE CUDA::cusolver shoal_large_internal)
  target_compile_definitions(shoal_bench PRIVATE SHOAL_HAS_CUSOLVER)
endif()
if(TARGET CUDA::cusparse)
  target_sources(shoal_bench PRIVATE cusparse_peer.cpp)
  target_link_libraries(shoal_bench PRIVATE CUDA::cusparse)
  target_compile_definitions(shoal_bench PRIVATE SHOAL_HAS_CUSPARSE)
endif()

if(TARGET CUDA::cusolver AND SHOAL_CUSOLVERMP_LIBRARY)
  cmake_path(GET SHOAL_CUSOLVERMP_LIBRARY PARENT_PATH folder)
  find_library(SHOAL_NCCL_LIBRARY libnccl.so.2 HINTS ${folder}/../../nccl/lib ${folder} ${CUDAToolkit_LIBRARY_DIR})
  if(SHOAL_NCCL_LIBRARY)
    target_include_directories(shoal_bench SYSTEM PRIVATE ${folder}/../include ${folder}/../../nccl/include)
    target_link_libraries(shoal_bench PRIVATE ${SHOAL_CUSOLVERMP_LIBRARY} ${SHOAL_NCCL_LIBRARY})
    # It needs the driver, which the machine that builds may lack.
    target_link_options(shoal_bench PRIVATE LINKER:--allow-shlib-undefined)
    target_compile_definitions(shoal_bench PRIVATE SHOAL_HAS_CUSOLVERMP)
  endif()
endif()

if(TARGET shoal_c)
  enable_language(C)
  add_executable(nine_batches nine_batches.c)
  target_link_libraries(nine_batches PRIVATE shoal::c CUDA::cublas CUDA::cudart)
endif()

add_subdirectory(cusolverdx)
