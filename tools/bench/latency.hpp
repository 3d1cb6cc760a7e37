// What plan and run cost the host.
#pragma once

#include "report.hpp"

namespace shoal::bench {

/// Prints the times, and returns them. It forks, so the driver must not have started.
Figures report_latency();

}  // namespace shoal::bench
