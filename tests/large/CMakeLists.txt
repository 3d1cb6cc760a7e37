# By itself, the program tests LAPACK on the host and cuSOLVER on a GPU.
shoal_test(large BOTH_BACK_ENDS SLOW
           SOURCES faults_test.cpp memory_test.cpp operations_test.cpp rig.cpp transfer_test.cpp
           LIBRARIES shoal_command_test_files shoal_embedding_support)

function(shoal_test_large_library name side library)
  # tools/gpu-check runs a test's command without its properties.
  add_test(NAME large.${name} COMMAND env SHOAL_TEST_LIBRARY=${library} ${ARGN} $<TARGET_FILE:test_large>)
  get_test_property(large.${side} ENVIRONMENT environment)
  set_tests_properties(large.${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

set(mpirun)
if(MPI_FOUND)
  target_link_libraries(test_large PRIVATE MPI::MPI_CXX)
  target_compile_definitions(test_large PRIVATE SHOAL_HAS_MPI)
  set(mpirun ${PROJECT_SOURCE_DIR}/examples/mpi/one-machine ${MPIEXEC_EXECUTABLE})
endif()

foreach(ranks 1 2 4 6)
  shoal_test_large_library(scalapack.${ranks} host scalapack ${mpirun} -n ${ranks})
  # Ranks that share their cores with another test spend their time waiting for a turn.
  set_tests_properties(large.scalapack.${ranks} PROPERTIES PROCESSORS ${ranks} DISABLED $<NOT:$<BOOL:${SHOAL_SCALAPACK}>>)
endforeach()

if(SHOAL_CUSOLVERMP_LIBRARY AND MPI_FOUND)
  shoal_test_large_library(cusolvermp.gpu gpu cusolvermp ${mpirun} -n 1)
  set_property(TEST large.cusolvermp.gpu PROPERTY LABELS gpu)
endif()
