add_library(shoal_workload STATIC
  arena.cpp batch.cpp factor_error.cpp host_matrix.cpp preparation.cpp result_error.cpp workload.cpp
  worst_ratio.cpp)
target_include_directories(shoal_workload PUBLIC .)
target_link_libraries(shoal_workload PUBLIC shoal_timing)
