find_path(SHOAL_LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)
find_library(SHOAL_LAPACKE_LIBRARY lapacke REQUIRED)
find_library(SHOAL_TMGLIB_LIBRARY tmglib REQUIRED)

add_library(shoal_numerics_harness STATIC
  harness/catalogue.cpp harness/kernel.cpp harness/lapack.cpp harness/launch.cpp harness/matrix.cpp
  harness/random.cpp harness/ratios.cpp harness/storage.cpp harness/system.cpp harness/verify.cpp)
target_include_directories(shoal_numerics_harness PUBLIC harness)
target_include_directories(shoal_numerics_harness SYSTEM PRIVATE ${SHOAL_LAPACKE_INCLUDE_DIR})
# Unoptimised, making and checking the systems costs more than solving them.
target_compile_options(shoal_numerics_harness PRIVATE $<$<CONFIG:Debug>:-O1>)
target_link_libraries(shoal_numerics_harness
  PUBLIC shoal_test_support
  PRIVATE ${SHOAL_LAPACKE_LIBRARY} ${SHOAL_TMGLIB_LIBRARY} Threads::Threads)

shoal_test(numerics BOTH_BACK_ENDS
  SOURCES accuracy_test.cpp cramer_test.cpp failure_test.cpp large_test.cpp layout_test.cpp limits_test.cpp
          offsets_test.cpp pivoting_test.cpp property_test.cpp repeatability_test.cpp scaling_test.cpp
  LIBRARIES shoal_numerics_harness)
