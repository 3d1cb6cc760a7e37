// What a right answer is.
#pragma once

#include <string>
#include <vector>

#include "kernel.hpp"
#include "launch.hpp"
#include "system.hpp"

namespace shoal::test {

/// Launches the batch, and fails at the first system whose answer breaks a rule:
///  - info is the system's, and the pivots lie between the diagonal and n, whatever the input;
///  - factors are finite, follow LAPACK's conventions, and meet their ratio;
///  - a solution or an inverse meets its ratio, while a failed system keeps its input in place or gets NaN in
///    a separate x;
///  - a determinant is as right as the condition allows, and rcond is near the true value;
///  - pivots that no getrf writes give NaN, and info where there is one;
///  - whatever the system states of x, lu and pivots holds.
/// Of a system that is not finite it asks only that det and rcond say so, and of a solve from stored factors
/// that cannot succeed, nothing.
std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, const Placement& placement);

/// The first of those rules that one answer breaks, in words; empty if it breaks none.
std::string answer_fault(const Problem& problem, const System& system, const Answer& answer, bool in_place);

/// In any placement.
std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, Random& random);

}  // namespace shoal::test
