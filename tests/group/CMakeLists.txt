find_library(SHOAL_BLAS_LIBRARY blas REQUIRED)

shoal_test(group BOTH_BACK_ENDS
  SOURCES batch_test.cpp large_gemm_test.cpp ordering_test.cpp rig.cpp routes_test.cpp simulator.cpp
  LIBRARIES shoal_embedding_support shoal_numerics_harness ${SHOAL_BLAS_LIBRARY})
target_include_directories(test_group SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR})
