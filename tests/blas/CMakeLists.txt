find_path(SHOAL_CBLAS_INCLUDE_DIR cblas.h REQUIRED)
find_library(SHOAL_BLAS_LIBRARY blas REQUIRED)

shoal_test(blas BOTH_BACK_ENDS SOURCES call.cpp product_test.cpp trsm_test.cpp
           LIBRARIES shoal_numerics_harness ${SHOAL_BLAS_LIBRARY})
target_include_directories(test_blas SYSTEM PRIVATE ${SHOAL_CBLAS_INCLUDE_DIR})
