add_library(shoal_workload STATIC workload.cpp worst_ratio.cpp)
target_include_directories(shoal_workload PUBLIC .)
target_link_libraries(shoal_workload PUBLIC shoal_internal)
