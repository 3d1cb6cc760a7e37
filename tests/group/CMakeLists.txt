add_library(shoal_group_support STATIC rig.cpp simulator.cpp)
target_include_directories(shoal_group_support PUBLIC .)
target_include_directories(shoal_group_support SYSTEM PUBLIC ${SHOAL_CUDA_INCLUDE_DIR})
target_link_libraries(shoal_group_support PUBLIC shoal_test_support)

shoal_test(group BOTH_BACK_ENDS SOURCES batch_test.cpp large_gemm_test.cpp ordering_test.cpp routes_test.cpp
           LIBRARIES shoal_embedding_support shoal_group_support shoal_harness)
