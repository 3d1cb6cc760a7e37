// Shifted, assembled and mixed batches, each against the plain plans that it replaces.
#pragma once

#include "report.hpp"

namespace shoal::bench {

/// Prints the times, and returns them.
Figures report_forms(int repeats);

}  // namespace shoal::bench
