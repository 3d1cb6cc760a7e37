set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "MPI not found: its example is not built")
  return()
endif()

add_executable(mpi_ranks ranks.cpp)
target_link_libraries(mpi_ranks PRIVATE shoal::shoal MPI::MPI_CXX)

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:mpi_ranks>)
add_test(NAME example.mpi.host COMMAND ${check} host ${MPIEXEC_EXECUTABLE})
add_test(NAME example.mpi.gpu COMMAND ${check} cuda ${MPIEXEC_EXECUTABLE})
set_tests_properties(example.mpi.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
