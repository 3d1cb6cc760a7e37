shoal_test(cache SOURCES entry_test.cpp folder_test.cpp process_test.cpp support.cpp upkeep_test.cpp)
target_include_directories(test_cache SYSTEM PRIVATE ${SHOAL_XXHASH_INCLUDE_DIR})
