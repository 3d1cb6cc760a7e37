// What a right answer is.
#pragma once

#include <vector>

#include "kernel.hpp"
#include "launch.hpp"
#include "system.hpp"

namespace shoal::test {

/// Launches the batch, and fails at the first system whose answer breaks a rule:
///  - info is the system's, and the pivots lie between the diagonal and n, whatever the input;
///  - factors are finite, have the multipliers of partial pivoting, and meet their ratio;
///  - a solution meets its ratio, while a failed system keeps b in place or gets NaN in a separate x;
///  - whatever the system states of x, lu and pivots holds.
/// Nothing is asked of the numbers of a system that is not finite, nor of Getrs on one that cannot be solved.
std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, const Placement& placement);

/// In any placement.
std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, Random& random);

}  // namespace shoal::test
