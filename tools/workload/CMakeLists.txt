add_library(shoal_workload STATIC arena.cpp batch.cpp workload.cpp)
target_include_directories(shoal_workload PUBLIC .)
target_link_libraries(shoal_workload PUBLIC shoal_reference shoal_timing)
