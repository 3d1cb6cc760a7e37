#pragma once

#include <cstdint>
#include <memory>

#include "backend.hpp"
#include "config.hpp"
#include "problem.hpp"

namespace shoal::detail {

struct PlanState {
  generator::Problem problem;
  generator::Config config;
  std::string name;
  int shared_bytes = 0;
  std::int64_t max_blocks = 0;
  std::shared_ptr<const Backend> backend;
  std::shared_ptr<const Kernel> kernel;  // none if the problem leaves nothing to compute
};

/// What is left to compute. With no right-hand sides LAPACK's gesv still factors; all else that is empty is
/// nothing.
inline std::optional<generator::Problem> work_of(const generator::Problem& problem) {
  if (problem.n == 0 || (problem.nrhs == 0 && !problem.keep_factors)) return {};
  if (problem.nrhs > 0) return problem;
  return generator::make_problem(
      Getrf{.type = problem.type, .n = problem.n, .a = problem.a, .algorithm = problem.algorithm});
}

}  // namespace shoal::detail
