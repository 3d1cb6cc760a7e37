# What shifts, assemblies, mixed batches and headers do whatever the family. tests/common checks their answers.
shoal_test(forms BOTH_BACK_ENDS SOURCES assembly_test.cpp header_test.cpp mixed_test.cpp shift_test.cpp
           LIBRARIES shoal_harness)
