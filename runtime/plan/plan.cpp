#include <shoal/plan.hpp>

#include <utility>

#include "plan/host_memory.hpp"
#include "plan/launch.hpp"
#include "plan/mixture.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal {
namespace {

void check_call(const detail::PlanState& state, const Arguments& arguments) {
  detail::check_call(state.asked, arguments);
  if (state.mixture && arguments.batch != state.mixture->count())
    refuse("batch is {}, but the plan was made for {} systems of mixed orders", arguments.batch,
           state.mixture->count());
}

// With no work, all that a call touches is info.
void check_idle_call(const Arguments& arguments, const detail::Site& site) {
  const detail::NamedAddress info{"info", arguments.info};
  if (site.backend != nullptr && arguments.batch > 0) site.backend->check_reach({&info, 1}, site.stream);
}

void check_one_of_several(const detail::PlanState& state, const Arguments& arguments,
                          const detail::Site& site, std::size_t index) try {
  check_call(state, arguments);
  if (!has_work(state, arguments)) return check_idle_call(arguments, site);
  detail::checked_operands(state.work, arguments, site);
} catch (const Error& error) {
  if (error.kind() != Error::Kind::invalid_argument) throw;
  refuse("in batch {}: {}", index, error.what());
}

void run_one(const detail::PlanState& state, const Arguments& arguments, const detail::Site& site) {
  if (has_work(state, arguments)) return launch_by_systems(state, arguments, site);
  check_idle_call(arguments, site);
  if (arguments.info != nullptr && arguments.batch > 0)
    state.backend->zero(arguments.info, arguments.batch * state.asked.lines, site.stream);
}

void run_batches(const detail::PlanState& state, std::span<const Arguments> batches, Stream stream) {
  detail::Site site{state.mixture ? &state.mixture->coverage() : nullptr, state.backend.get(), stream};
  if (batches.size() == 1) {
    check_call(state, batches.front());
  } else {
    for (std::size_t i = 0; i < batches.size(); ++i) check_one_of_several(state, batches[i], site, i);
    site.backend = nullptr;
  }
  if (!state.passes.empty() && std::holds_alternative<generator::ByTurns>(state.passes.front().entry.sharing))
    return launch_by_turns(state, batches, site);
  for (const Arguments& arguments : batches) run_one(state, arguments, site);
}

}  // namespace

Plan::Plan(std::shared_ptr<const detail::PlanState> state, Origin origin)
    : state_(std::move(state)), origin_(origin) {}

void Plan::run(const Arguments& arguments, Stream stream) const { run_all({&arguments, 1}, stream); }

void Plan::run_all(std::span<const Arguments> batches, Stream stream) const {
  detail::in_host_memory("running a plan", [&] { run_batches(*state_, batches, stream); });
}

PlanInfo Plan::info() const {
  const detail::PlanState& state = *state_;
  PlanInfo info;
  info.problem = generator::to_text(state.asked.problem);
  info.type = state.asked.problem.type();
  info.origin = origin_;
  if (!state.passes.empty()) {
    const auto& [entry, kernel] = state.passes.front();
    const generator::Mapping mapping = generator::mapping_of(state.config);
    info.kernel = entry.name;
    info.algorithm = mapping.algorithm;
    info.lanes = mapping.lanes;
    info.threads = entry.threads;
    info.shared_bytes = entry.shared_bytes;
    info.registers = kernel->registers();
    info.workspace_bytes = state.workspace_bytes();
  }
  if (state.mixture) info.workspace_bytes = state.mixture->device_bytes();
  return info;
}

std::span<const OperandInfo> Plan::operands() const { return state_->operands; }

}  // namespace shoal
