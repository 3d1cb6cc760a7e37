find_path(SHOAL_LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)
find_library(SHOAL_LAPACKE_LIBRARY lapacke REQUIRED)
find_library(SHOAL_TMGLIB_LIBRARY tmglib REQUIRED)
find_path(SHOAL_CBLAS_INCLUDE_DIR cblas.h REQUIRED)
find_library(SHOAL_BLAS_LIBRARY blas REQUIRED)

add_library(shoal_harness STATIC assembly.cpp dealer.cpp header_call.cpp kernel.cpp lapack.cpp launch.cpp
                                 mixture.cpp scalars.cpp spectral.cpp storage.cpp system.cpp verify.cpp)
target_include_directories(shoal_harness PUBLIC .)
target_include_directories(shoal_harness SYSTEM PUBLIC ${SHOAL_CBLAS_INCLUDE_DIR} PRIVATE ${SHOAL_LAPACKE_INCLUDE_DIR})
# Unoptimised, placing the systems costs more than solving them.
target_compile_options(shoal_harness PRIVATE -O1)
target_link_libraries(shoal_harness
  PUBLIC shoal_reference shoal_test_support ${SHOAL_BLAS_LIBRARY}
  PRIVATE ${SHOAL_LAPACKE_LIBRARY} ${SHOAL_TMGLIB_LIBRARY})
