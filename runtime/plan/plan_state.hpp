#pragma once

#include <cstdint>
#include <memory>

#include "backend.hpp"
#include "method/config.hpp"
#include "plan/roles.hpp"
#include "problem/problem.hpp"

namespace shoal::detail {

class Mixture;

struct PlanState {
  generator::Problem problem;
  generator::Problem work;  // work_of(problem), if there is a kernel
  PerOperand<Role> roles;   // of the work, which a run has no time to list
  generator::Config config;
  std::string name;
  int shared_bytes = 0;
  std::int64_t max_blocks = 0;
  std::shared_ptr<const Backend> backend;
  std::shared_ptr<const Kernel> kernel;  // none if the problem leaves nothing to compute
  // For a batch of mixed orders. The rest is then that of its largest systems.
  std::shared_ptr<const Mixture> mixture;
};

/// Whether a call that check_call has passed leaves a kernel anything to do.
inline bool has_work(const PlanState& state, const Arguments& arguments) {
  if (arguments.batch == 0 || !state.kernel) return false;
  // An empty problem succeeds with null pointers too.
  const auto given = [](const auto&... operands) {
    return ((pointer_of(operands).address != nullptr) || ...);
  };
  if (state.problem.n == 0) return given(arguments.det, arguments.sign, arguments.logarithm, arguments.rcond);
  return state.problem.nrhs > 0 || given(arguments.a, arguments.factors);
}

}  // namespace shoal::detail
