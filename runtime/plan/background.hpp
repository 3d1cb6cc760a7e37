#pragma once

#include <functional>

namespace shoal::detail {

/// Queues a job, which must not throw, for the process's few background threads. They exist only while there
/// is work. An exit and a fork wait for the jobs that have started. The exit destroys the others, and so
/// does the child.
void run_in_background(std::function<void()> job);

/// To be called after a job has compiled. The compiler registers static destructors as it goes, and an exit
/// from any thread must stop the jobs before it reaches those.
void stop_background_first_at_exit();

}  // namespace shoal::detail
