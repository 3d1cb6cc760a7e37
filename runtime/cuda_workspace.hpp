// Device memory for factors that have nowhere else to go. Private to the CUDA back end.
#pragma once

#include <cstdint>

#include "arguments.cuh"
#include "cuda_driver.hpp"

namespace shoal::detail {

struct WorkspaceNeed {
  std::int64_t slot_bytes = 0;
  int slots_per_multiprocessor = 0;
  int multiprocessors = 0;
};

/// A workspace in the stream's context that is large enough. Plans share them, and only a context's first use
/// of a size locks or allocates. None is ever freed, since a graph may hold it after its plans are gone.
const device::Workspace& workspace_for(const Driver& driver, CUstream stream, const WorkspaceNeed& need);

}  // namespace shoal::detail
