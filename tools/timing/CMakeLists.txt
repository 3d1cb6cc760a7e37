add_library(shoal_timing STATIC instruments.cpp)
target_include_directories(shoal_timing PUBLIC .)
target_include_directories(shoal_timing SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR})
target_link_libraries(shoal_timing PUBLIC shoal_internal)
