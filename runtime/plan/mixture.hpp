// A batch of mixed orders, sorted into runs of systems that one kernel serves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <shoal/engine.hpp>

#include "plan/check_arguments.hpp"
#include "plan/plan_state.hpp"

namespace shoal::detail {

class Mixture {
 public:
  struct Run {
    generator::Problem problem;  // with the largest order of its systems
    std::shared_ptr<const PlanState> plan = {};
    std::int64_t first = 0;  // in the sorted lists
    std::int64_t end = 0;
  };

  using Planner = std::function<std::shared_ptr<const PlanState>(const generator::Problem&)>;

  /// Checks the whole batch before it plans, which it does on several threads. The problem's n is 0.
  Mixture(const generator::Problem& problem, const MixedBatch& batch, const Backend& backend,
          const Planner& planner);

  /// The largest orders first, so that the last kernel to end is a short one. None if the batch is empty.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] std::vector<Run>& runs() { return runs_; }
  [[nodiscard]] const Coverage& coverage() const { return coverage_; }
  [[nodiscard]] std::int64_t count() const { return runs_.empty() ? 0 : runs_.back().end; }
  /// Of the lists and of the largest workspace, which the other kernels share.
  [[nodiscard]] std::int64_t device_bytes() const;

  /// In the device's memory, as device::Arguments has them.
  struct Lists {
    const device::Index* systems;
    const device::Index* orders;
  };

  /// Tells a launch's operands where their systems lie.
  [[nodiscard]] Lists place(const Contract& work, std::span<device::Operand> operands, Stream stream) const;

 private:
  std::vector<Run> runs_;
  Coverage coverage_;
  std::unique_ptr<const Table> lists_;
  std::int64_t list_bytes_ = 0;
  // Where each list starts, after that of the systems.
  std::size_t orders_ = 0;
  PerList<std::size_t> starts_ = {};
};

}  // namespace shoal::detail
