// Runs a kernel's grid on the calling thread, one block after another, with a fibre for each GPU thread.
#pragma once

#include <functional>

#include "backend.hpp"
#include "base/host_thread.cuh"

namespace shoal::detail {

struct HostLaunch {
  int threads = 0;  // a whole number of warps
  int shared_bytes = 0;
  bool reverse = false;  // last thread first, which exposes the missing barriers that the other order hides
};

/// What a kernel calls back. Valid only under run_grid.
const device::HostServices& host_services();

/// Every thread calls `entry`. Throws Error::Kind::device if the threads of a warp or block do not all reach
/// the same barriers.
void run_grid(const HostLaunch& launch, Grid grid, const std::function<void()>& entry);

}  // namespace shoal::detail
