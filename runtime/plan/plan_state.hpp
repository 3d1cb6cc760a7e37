#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include <shoal/plan.hpp>

#include "backend.hpp"
#include "method/config.hpp"
#include "plan/contract.hpp"

namespace shoal::detail {

class Mixture;

/// One of a plan's kernels.
struct Pass {
  generator::Entry entry;
  std::shared_ptr<const Kernel> kernel;
};

struct PlanState {
  Contract asked;
  std::vector<OperandInfo> operands;  // its roles, for the user
  Contract work;                      // of work_of(asked.problem), if there are passes
  generator::Config config;
  std::vector<Pass> passes;  // none if the problem leaves nothing to compute
  // If the passes leave each other results: so many bytes for each system, of so many systems at once.
  std::int64_t handed_bytes = 0;
  std::int64_t handed_systems = 0;
  std::shared_ptr<const Handover> handover;
  std::int64_t max_blocks = 0;
  std::shared_ptr<const Backend> backend;
  // For a batch of mixed orders. The rest is then that of its largest systems.
  std::shared_ptr<const Mixture> mixture;

  /// The passes share one pool, and run one at a time.
  [[nodiscard]] std::int64_t workspace_bytes() const {
    std::int64_t largest = 0;
    for (const Pass& pass : passes) largest = std::max(largest, pass.kernel->workspace_bytes());
    return largest + handed_bytes * handed_systems;
  }
};

/// Whether a call that check_call has passed leaves a kernel anything to do.
inline bool has_work(const PlanState& state, const Arguments& arguments) {
  if (arguments.batch == 0 || state.passes.empty()) return false;
  const bool order_zero = state.asked.problem.n() == 0;
  if (!order_zero && state.asked.nrhs > 0) return true;
  // An empty problem succeeds with null pointers too.
  return std::ranges::any_of(state.work.roles, [&](const Role& role) {
    const bool matters =
        order_zero ? role.when_empty.has_value() : !role.one_number && role.element != ElementType::i32;
    return matters && pointer_of(arguments.*role.member).address != nullptr;
  });
}

}  // namespace shoal::detail
