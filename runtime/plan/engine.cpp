#include <shoal/shoal.hpp>

#include "all.hpp"
#include "plan/background.hpp"
#include "plan/engine_access.hpp"
#include "plan/engine_state.hpp"
#include "plan/host_memory.hpp"
#include "problem/text.hpp"

namespace shoal {
namespace {

using detail::EngineState;
using detail::in_host_memory;

// Background jobs share the state, but not this handle to it. What the log refers to need last only as long
// as the last engine.
std::shared_ptr<EngineState> handle_to(const std::shared_ptr<EngineState>& state) {
  return {state.get(), [state](EngineState* /*same*/) { state->close_log(); }};
}

std::future<Plan> plan_in_background(const std::shared_ptr<EngineState>& handle,
                                     const generator::Problem& problem) {
  auto task = std::make_shared<std::packaged_task<Plan()>>([state = handle->shared_from_this(), problem] {
    Plan plan = in_host_memory("planning", [&] { return state->plan(problem); });
    if (plan.info().origin == Origin::compiler) detail::stop_background_first_at_exit();
    return plan;
  });
  std::future<Plan> plan = task->get_future();
  detail::run_in_background([task] { (*task)(); });
  return plan;
}

}  // namespace

namespace detail {

Engine EngineAccess::make(const EngineOptions& options, const Hooks& hooks) { return {options, hooks}; }

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem) {
  return engine.state_->plan(problem);
}

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem,
                        const generator::Config& config) {
  return engine.state_->plan(generator::checked(problem), config);
}

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem,
                        const generator::Config& config, const generator::Source& source) {
  return engine.state_->plan(problem, config, source);
}

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem, const MixedBatch& batch) {
  return engine.state_->plan_mixed(generator::checked(problem), batch);
}

generator::Target EngineAccess::target(const Engine& engine) { return engine.state_->backend()->target(); }

const EngineState& EngineAccess::state(const Engine& engine) { return *engine.state_; }

}  // namespace detail

Engine::Engine() : Engine(EngineOptions{}) {}
Engine::Engine(const EngineOptions& options) : Engine(options, detail::Hooks{}) {}
Engine::Engine(const EngineOptions& options, const detail::Hooks& hooks)
    : state_(in_host_memory("making an engine",
                            [&] { return handle_to(std::make_shared<EngineState>(options, hooks)); })) {}

Plan Engine::plan(const Descriptor& problem) const {
  return in_host_memory("planning", [&] { return state_->plan(generator::problem_of(problem)); });
}
Plan Engine::plan(std::string_view problem) const {
  return in_host_memory("planning", [&] { return state_->plan(state_->problem_of(problem)); });
}
Plan Engine::plan(const Descriptor& problem, const MixedBatch& batch) const {
  return in_host_memory("planning a mixed batch",
                        [&] { return state_->plan_mixed(generator::make_problem(problem, true), batch); });
}
Plan Engine::plan(std::string_view problem, const MixedBatch& batch) const {
  return in_host_memory("planning a mixed batch",
                        [&] { return state_->plan_mixed(generator::parse_mixed_problem(problem), batch); });
}

std::future<Plan> Engine::prepare(const Descriptor& problem) const {
  return in_host_memory("planning",
                        [&] { return plan_in_background(state_, generator::make_problem(problem)); });
}
std::future<Plan> Engine::prepare(std::string_view problem) const {
  return in_host_memory("planning", [&] { return plan_in_background(state_, state_->problem_of(problem)); });
}

Counters Engine::counters() const { return state_->counters(); }
void Engine::synchronize(Stream stream) const {
  state_->backend()->synchronize(stream);
  state_->backend()->tidy();
}
Device Engine::device() const { return state_->backend()->device(); }
std::string Engine::device_name() const { return state_->backend()->name(); }

std::string_view version() { return SHOAL_VERSION; }

}  // namespace shoal
