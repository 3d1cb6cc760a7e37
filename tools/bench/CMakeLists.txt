find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cudart)
  message(STATUS "cuBLAS not found: the benchmark is not built")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(shoal_bench
  cublas_peer.cpp latency.cpp main.cpp measure.cpp report.cpp)
target_link_libraries(shoal_bench PRIVATE shoal_workload CUDA::cublas CUDA::cudart CLI11::CLI11
                                          nlohmann_json::nlohmann_json)

add_subdirectory(cusolverdx)
