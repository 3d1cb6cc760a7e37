// The only part of the command that links MPI. launcher.cpp opens it.
#include <shoal/large_mpi.hpp>

extern "C" void shoal_start_mpi(std::shared_ptr<const shoal::large::Ranks>* ranks) {
  int provided = 0;
  // The libraries have threads of their own, none of which calls MPI.
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  *ranks = shoal::large::ranks_of(MPI_COMM_WORLD);
}

extern "C" void shoal_stop_mpi() { MPI_Finalize(); }
