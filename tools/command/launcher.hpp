// The command as one of mpirun's ranks.
#pragma once

#include <filesystem>
#include <memory>

#include <shoal/large_ranks.hpp>

#include "commands.hpp"

namespace shoal::command {

/// Where the module with MPI is, if it was built and installed.
std::filesystem::path mpi_module();

/// Whether this process, or one that started it, is one of several ranks.
bool has_other_ranks();

/// Whether it is itself such a rank, and has the module. What a rank's script or program starts cannot count
/// on the other ranks doing the same, so it starts MPI only for a job that needs it.
bool can_join_at_once();

/// Starts MPI. If all ranks were given the same files, it returns them, and silences all but rank 0.
/// Otherwise each has a job of its own, and it returns null, as any later call does.
std::shared_ptr<const large::Ranks> join_ranks(const SolveOptions& options);

/// Ends MPI, if it was started. That waits for every rank, so none exits, and has mpirun end the others,
/// before rank 0 has printed its report.
class MpiScope {
 public:
  MpiScope() = default;
  MpiScope(const MpiScope&) = delete;
  MpiScope& operator=(const MpiScope&) = delete;
  ~MpiScope();
};

}  // namespace shoal::command
