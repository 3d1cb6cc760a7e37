// Stands in for GPUs on the host: queued work waits until it is awaited, and then runs in an awkward order
// that the waits allow.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "group/port.hpp"

namespace shoal::test {

namespace group = detail::group;

/// What the members of one simulated group share.
struct Machine {
  struct Allocation {
    group::Size bytes;
    const void* owner;  // null if it is pinned
  };

  /// Orders 0 to 5 each rank the three queues, and always run the first that can. Others draw at random.
  int order = 0;
  /// The work that is waiting on the caller's stream.
  std::function<void()> callers_work;
  std::mutex mutex;
  std::map<const std::byte*, Allocation> allocations;
};

std::unique_ptr<group::Port> simulate(const std::shared_ptr<Machine>& machine,
                                      std::unique_ptr<group::Port> host);

}  // namespace shoal::test
