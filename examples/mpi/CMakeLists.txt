if(NOT MPI_FOUND)
  return()
endif()

add_executable(mpi_ranks ranks.cpp)
target_link_libraries(mpi_ranks PRIVATE shoal::shoal MPI::MPI_CXX)

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:mpi_ranks>)
add_test(NAME example.mpi.host COMMAND ${check} host ${MPIEXEC_EXECUTABLE})
add_test(NAME example.mpi.gpu COMMAND ${check} cuda ${MPIEXEC_EXECUTABLE})
set_tests_properties(example.mpi.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)

add_executable(mpi_large large.cpp)
target_link_libraries(mpi_large PRIVATE shoal::large MPI::MPI_CXX)
add_test(NAME example.mpi_large COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/one-machine ${MPIEXEC_EXECUTABLE} -n 2
                                        $<TARGET_FILE:mpi_large> 150 host)
set_property(TEST example.mpi_large PROPERTY DISABLED $<NOT:$<BOOL:${SHOAL_SCALAPACK}>>)
