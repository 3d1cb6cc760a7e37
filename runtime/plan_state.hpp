#pragma once

#include <cstdint>
#include <memory>

#include "backend.hpp"
#include "config.hpp"
#include "problem.hpp"

namespace shoal::detail {

struct PlanState {
  generator::Problem problem;
  generator::Problem work;  // work_of(problem), if there is a kernel
  generator::Config config;
  std::string name;
  int shared_bytes = 0;
  std::int64_t max_blocks = 0;
  std::shared_ptr<const Backend> backend;
  std::shared_ptr<const Kernel> kernel;  // none if the problem leaves nothing to compute
};

/// Whether a call that check_call has passed leaves a kernel anything to do.
inline bool has_work(const PlanState& state, const Arguments& arguments) {
  return arguments.batch > 0 && state.kernel &&
         (state.problem.nrhs > 0 || pointer_of(arguments.a).address != nullptr);
}

}  // namespace shoal::detail
