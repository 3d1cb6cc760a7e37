shoal_test(generator SLOW SOURCES choice_test.cpp problem_test.cpp tiling_test.cpp tuning_test.cpp)

shoal_test(nvrtc_sweep SLOW SOURCES sweep_test.cpp LIBRARIES shoal_harness)
# All of its time is NVRTC's, which AddressSanitizer's watch on the heap and on strings would double.
set(unwatched malloc_context_size=0 quarantine_size_mb=0 thread_local_quarantine_size_kb=0 poison_heap=0
              max_malloc_fill_size=0 replace_intrin=0 intercept_memcmp=0 intercept_strlen=0)
list(JOIN unwatched : unwatched)
set_property(TEST nvrtc_sweep nvrtc_sweep.slow APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=${unwatched})
