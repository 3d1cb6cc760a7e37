# The suites that every family's program has. They are objects, as nothing refers to a test case.
add_library(shoal_common_suites OBJECT
  batch_test.cpp catalogue.cpp failure_test.cpp group_test.cpp limits_test.cpp options.cpp options_test.cpp
  reference_test.cpp sanitize_test.cpp)
target_include_directories(shoal_common_suites PUBLIC .)
target_compile_options(shoal_common_suites PRIVATE -O0)
target_link_libraries(shoal_common_suites PUBLIC shoal_group_support shoal_harness)

foreach(family ${SHOAL_FAMILIES})
  file(GLOB own CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/operations/${family}/*_test.cpp)
  shoal_test(${family} BOTH_BACK_ENDS SLOW SOURCES family.cpp ${own} LIBRARIES shoal_common_suites)
  target_compile_definitions(test_${family} PRIVATE SHOAL_TEST_FAMILY="${family}")
endforeach()
