shoal_test(family BOTH_BACK_ENDS
  SOURCES batch_test.cpp cholesky_test.cpp det_test.cpp inverse_test.cpp large_test.cpp limits_test.cpp
          qr_test.cpp rcond_test.cpp singular_test.cpp unpivoted_test.cpp
  LIBRARIES shoal_family_support)

add_library(shoal_family_support STATIC cases.cpp dealer.cpp kernels.cpp)
target_include_directories(shoal_family_support PUBLIC .)
target_compile_options(shoal_family_support PRIVATE $<$<CONFIG:Debug>:-O1>)
target_link_libraries(shoal_family_support PUBLIC shoal_numerics_harness)
