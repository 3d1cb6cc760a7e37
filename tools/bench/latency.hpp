// What plan and run cost the host.
#pragma once

namespace shoal::bench {

/// Prints the times, and returns whether all could be taken. It forks, so the driver must not have started.
bool report_latency();

}  // namespace shoal::bench
