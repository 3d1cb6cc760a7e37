shoal_test(runtime BOTH_BACK_ENDS
           SOURCES arguments_test.cpp back_end_test.cpp engine_test.cpp key_test.cpp operands_test.cpp overlap_test.cpp
                   passes_test.cpp
           LIBRARIES shoal_embedding_support)
