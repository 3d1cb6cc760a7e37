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

}  // namespace shoal::detail
