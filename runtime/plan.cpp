#include <shoal/plan.hpp>

#include <algorithm>
#include <utility>

#include "check_arguments.hpp"
#include "plan_state.hpp"
#include "text.hpp"

namespace shoal {
namespace {

// Few systems with many right-hand sides would leave the card idle, so blocks also divide the columns among
// them. Each factors its systems for itself, which rules out a kernel that overwrites A.
int slices_for(const generator::Problem& problem, std::int64_t blocks) {
  constexpr std::int64_t enough_blocks = 1024;
  constexpr std::int64_t least_panels = 4;
  if (!generator::has_many_rhs(problem) || problem.writes_factors()) return 1;
  const std::int64_t most = problem.nrhs / (generator::max_panel * least_panels);
  return static_cast<int>(std::max<std::int64_t>(1, std::min(enough_blocks / blocks, most)));
}

}  // namespace

Plan::Plan(std::shared_ptr<const detail::PlanState> state, Origin origin)
    : state_(std::move(state)), origin_(origin) {}

void Plan::run(const Arguments& arguments, Stream stream) const {
  const detail::PlanState& state = *state_;
  detail::check_call(state.problem, arguments);
  if (arguments.batch == 0) return;
  const auto work = generator::work_of(state.problem);
  if (!work || (state.problem.nrhs == 0 && pointer_of(arguments.a).address == nullptr)) {
    if (arguments.info != nullptr) state.backend->zero(arguments.info, arguments.batch, stream);
    return;
  }

  device::Arguments launch = detail::kernel_arguments(*work, arguments);
  const std::int64_t per_block = state.config.systems_per_block();
  for (; launch.first < arguments.batch; launch.first = launch.end) {
    launch.end = std::min<std::int64_t>(arguments.batch, launch.first + state.max_blocks * per_block);
    const std::int64_t blocks = (launch.end - launch.first + per_block - 1) / per_block;
    state.kernel->launch(launch, {static_cast<int>(blocks), slices_for(*work, blocks)}, stream);
  }
}

PlanInfo Plan::info() const {
  const detail::PlanState& state = *state_;
  PlanInfo info;
  info.problem = generator::to_text(state.problem);
  info.origin = origin_;
  if (state.kernel) {
    info.kernel = state.name;
    info.algorithm = state.config.algorithm;
    info.lanes = state.config.lanes;
    info.threads = state.config.threads;
    info.shared_bytes = state.shared_bytes;
    info.registers = state.kernel->registers();
  }
  return info;
}

}  // namespace shoal
