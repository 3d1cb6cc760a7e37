add_library(shoal_command_test_files STATIC files.cpp)
target_include_directories(shoal_command_test_files INTERFACE .)
target_link_libraries(shoal_command_test_files PUBLIC shoal_command_core)

shoal_test(command_parts
           SOURCES contest_test.cpp explain_test.cpp job_test.cpp manifest_test.cpp mtx_test.cpp npy_test.cpp
                   residual_test.cpp
           LIBRARIES shoal_command_test_files shoal_embedding_support)

add_library(shoal_command_workspace STATIC cache_workspace.cpp workspace.cpp)
target_link_libraries(shoal_command_workspace PUBLIC shoal_command_test_files shoal_test_support)

shoal_test(command BOTH_BACK_ENDS SOURCES chunks_test.cpp large_test.cpp solve_test.cpp usage_test.cpp
           LIBRARIES shoal_command_workspace)
shoal_test(command_warm SLOW SOURCES assembly_test.cpp warm_test.cpp LIBRARIES shoal_command_workspace)
shoal_test(command_cache BOTH_BACK_ENDS SOURCES deployment_test.cpp doctor_test.cpp survival_test.cpp
           LIBRARIES shoal_command_workspace shoal_embedding_support)
shoal_test(command_tune BOTH_BACK_ENDS SOURCES tune_test.cpp LIBRARIES shoal_command_workspace)
foreach(name command command_warm command_cache command_tune)
  add_dependencies(test_${name} shoal_command)
endforeach()

# A suite that needs what a machine may lack is left out of its program's run, and is a test of its own. So
# ctest shows that it alone was skipped.
function(shoal_test_apart name suite)
  foreach(side host gpu)
    set(test ${name}.${suite}.${side})
    add_test(NAME ${test} COMMAND test_${name} --test-suite=${suite} --no-skip)
    get_test_property(${name}.${side} ENVIRONMENT environment)
    set_tests_properties(${test} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                            FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
  set_tests_properties(${name}.${suite}.gpu PROPERTIES LABELS gpu)
endfunction()
shoal_test_apart(command suitesparse)
shoal_test_apart(command_cache nvrtc12)
shoal_test_apart(command_cache read_only)

add_test(NAME command.mpirun COMMAND test_command --test-suite=mpirun --no-skip)
get_test_property(command.host ENVIRONMENT environment)
if(SHOAL_SCALAPACK)
  list(APPEND environment SHOAL_TEST_MPIRUN=${MPIEXEC_EXECUTABLE}
                          SHOAL_TEST_ONE_MACHINE=${PROJECT_SOURCE_DIR}/examples/mpi/one-machine)
endif()
set_tests_properties(command.mpirun PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)

shoal_test(workload BOTH_BACK_ENDS SOURCES workload_test.cpp LIBRARIES shoal_workload)
