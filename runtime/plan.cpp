#include <shoal/plan.hpp>

#include <algorithm>
#include <utility>

#include "check_arguments.hpp"
#include "plan_state.hpp"
#include "text.hpp"

namespace shoal {
namespace {

std::int64_t divide_up(std::int64_t size, std::int64_t unit) { return (size + unit - 1) / unit; }

detail::Grid grid_for(const detail::PlanState& state, const generator::Problem& problem,
                      std::int64_t systems) {
  const bool by_block = state.config.algorithm == Algorithm::block;
  const std::int64_t panel = by_block ? state.config.blocking.panel : generator::max_panel;
  const std::int64_t resident = std::min<std::int64_t>(state.kernel->resident_blocks(), state.max_blocks);
  std::int64_t blocks = divide_up(systems, state.config.systems_per_block());
  // Each block factors or loads a shared matrix for itself, so no more are started than can run at once.
  if (generator::shares_matrix(problem)) {
    if (by_block) return {static_cast<int>(std::min(resident, divide_up(systems * problem.nrhs, panel))), 1};
    blocks = std::min(resident, blocks);
  }
  // Few systems with many right-hand sides would leave the card idle, so blocks also divide the columns among
  // them. Each factors its systems for itself, which rules out a kernel that overwrites A.
  if (!generator::has_many_rhs(problem) || problem.writes_factors()) return {static_cast<int>(blocks), 1};
  const std::int64_t most = problem.nrhs / (by_block ? panel : 4 * panel);
  return {static_cast<int>(blocks),
          static_cast<int>(std::max<std::int64_t>(1, std::min(resident / blocks, most)))};
}

}  // namespace

Plan::Plan(std::shared_ptr<const detail::PlanState> state, Origin origin)
    : state_(std::move(state)), origin_(origin) {}

void Plan::run(const Arguments& arguments, Stream stream) const {
  const detail::PlanState& state = *state_;
  detail::check_call(state.problem, arguments);
  if (arguments.batch == 0) return;
  const auto work = generator::work_of(state.problem);
  if (!work || (state.problem.nrhs == 0 && detail::pointer_of(arguments.a).address == nullptr)) {
    if (arguments.info != nullptr) state.backend->zero(arguments.info, arguments.batch, stream);
    return;
  }

  device::Arguments launch = detail::kernel_arguments(*work, arguments);
  const std::int64_t chunk =
      generator::shares_matrix(*work) ? arguments.batch : state.max_blocks * state.config.systems_per_block();
  for (; launch.first < arguments.batch; launch.first = launch.end) {
    launch.end = std::min<std::int64_t>(arguments.batch, launch.first + chunk);
    state.kernel->launch(launch, grid_for(state, *work, launch.end - launch.first), stream);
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
    info.workspace_bytes = state.kernel->workspace_bytes();
  }
  return info;
}

}  // namespace shoal
