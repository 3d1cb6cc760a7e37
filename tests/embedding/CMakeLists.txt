add_library(shoal_fake_driver SHARED fake_driver.cpp)
target_include_directories(shoal_fake_driver SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR})
set_target_properties(shoal_fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fake-driver)

add_library(shoal_embedding_support STATIC support.cpp two_kernels.cpp)
target_include_directories(shoal_embedding_support PUBLIC .)
target_compile_definitions(shoal_embedding_support PRIVATE SHOAL_BUILD_CXX="${CMAKE_CXX_COMPILER}")
target_link_libraries(shoal_embedding_support PUBLIC shoal_test_support)
add_dependencies(shoal_embedding_support shoal_fake_driver)

shoal_test(embedding BOTH_BACK_ENDS SOURCES process_test.cpp threads_test.cpp LIBRARIES shoal_embedding_support)

shoal_test(embedding_memory SOURCES granules_test.cpp memory_test.cpp reach_test.cpp LIBRARIES shoal_embedding_support)

shoal_test(embedding_run_cost BOTH_BACK_ENDS SOURCES run_cost_test.cpp LIBRARIES shoal_embedding_support)
target_link_options(test_embedding_run_cost PRIVATE LINKER:--wrap=pthread_mutex_lock)

find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::cudart_static)
  message(STATUS "The CUDA runtime was not found: the tests beside it are not built")
  return()
endif()
add_executable(test_embedding_cuda cuda_handover_test.cpp cuda_memory_test.cpp cuda_test.cpp per_thread_stream.cpp)
# Its macro must come before any header.
set_property(SOURCE per_thread_stream.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_embedding_cuda PRIVATE shoal_embedding_support CUDA::cudart_static)
add_test(NAME embedding_cuda.gpu COMMAND test_embedding_cuda)
get_test_property(embedding.gpu ENVIRONMENT environment)
set_tests_properties(embedding_cuda.gpu PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 LABELS gpu)
