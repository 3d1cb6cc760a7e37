#pragma once

#include <functional>

namespace shoal::detail {

/// Queues a job, which must not throw, for the process's few background threads. They exist only while there
/// is work. A normal exit waits for all of it. A fork waits for the jobs that have started, and the child
/// inherits none of the others.
void run_in_background(std::function<void()> job);

}  // namespace shoal::detail
