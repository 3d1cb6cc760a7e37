#pragma once

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace shoal::detail {

/// The cores that this thread may run on: a cluster binds a job to a few of a node's many.
inline std::size_t hardware_threads() {
  std::array<cpu_set_t, 8> cores{};
  sched_getaffinity(0, sizeof cores, cores.data());
  return std::max(1, CPU_COUNT_S(sizeof cores, cores.data()));
}

/// Calls work(0) to work(count - 1) on some threads. After a call throws no more are started, and it is
/// rethrown.
template <class Work>
void parallel_for(std::size_t count, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  for (std::size_t worker = 0; worker < std::min(threads, count); ++worker) {
    workers.push_back(std::async(std::launch::async, [&] {
      try {
        for (std::size_t i = next++; i < count; i = next++) work(i);
      } catch (...) {
        next = count;
        throw;
      }
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace shoal::detail
