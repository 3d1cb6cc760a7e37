#pragma once

#include <functional>

namespace shoal::detail {

/// Queues a job, which must not throw, for the process's few background threads. They exist only while there
/// is work. A normal exit waits for it, and a forked child inherits none of it.
void run_in_background(std::function<void()> job);

}  // namespace shoal::detail
