#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend.hpp"
#include "binaries.hpp"
#include "once_map.hpp"
#include "plan_state.hpp"

namespace shoal::detail {

class EngineState {
 public:
  EngineState(const EngineOptions& options, const Hooks& hooks);

  Plan plan(const generator::Problem& problem);
  /// Not remembered, although its kernel is.
  Plan plan(const generator::Problem& problem, const std::optional<generator::Config>& config);

  [[nodiscard]] const std::shared_ptr<const Backend>& backend() const { return backend_; }

 private:
  std::shared_ptr<const Backend> backend_;
  std::int64_t max_blocks_;
  Binaries binaries_;
  OnceMap<generator::Problem, std::shared_ptr<const PlanState>, generator::ProblemHash> plans_;
  // By source, as several problems can share one kernel.
  OnceMap<std::string, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace shoal::detail
