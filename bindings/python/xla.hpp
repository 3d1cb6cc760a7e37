#pragma once

#include "xla_abi.hpp"

namespace shoal::xla {

/// The handlers of a custom call, for XLA's two platforms. Before the stage of execution they only plan.
///
/// The call's one attribute is a text, which shoal/_xla.py writes. Its first line is the problem. The rest is
/// these words:
///   - the number of batch axes, which are the first of the first output
///   - the place that works on arrays in host memory
///   - alpha, or "-"
///   - for each input and then each output, the name of its operand and its stride, either of which may be
///   "-"
Error* run_on_cpu(Call* call);
Error* run_on_cuda(Call* call);

}  // namespace shoal::xla
