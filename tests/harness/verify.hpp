// Launches systems, and puts each answer to the family's reference.
#pragma once

#include <vector>

#include "kernel.hpp"
#include "launch.hpp"
#include "system.hpp"

namespace shoal::test {

/// Fails at the first answer that has another info than its system's, or that the reference rejects.
void verify_answers(const Kernel& kernel, const Call& call, const std::vector<Answer>& answers);

std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, const Placement& placement);

/// In any placement.
std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, Random& random);

/// Verifies the systems as one batch. Where an operand is shared each gets a batch of its own, and the answer
/// is that of the last in it.
std::vector<Answer> verify_each(const Kernel& kernel, const Batch& systems, Random& random);

/// One system of each of LAPACK's kinds.
void verify_lapack_kinds(const Kernel& kernel, Random& random);

/// One that is ill-conditioned, or near an end of the range.
void verify_extreme_kind(const Kernel& kernel, Random& random);

/// A sample_batch that starts a second block, with any scalars, in any placement.
void verify_samples(const Kernel& kernel, Random& random);

}  // namespace shoal::test
