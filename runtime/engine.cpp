#include <shoal/shoal.hpp>

#include "engine_access.hpp"
#include "engine_state.hpp"
#include "text.hpp"

namespace shoal {
namespace detail {

EngineState::EngineState(const EngineOptions& options, const Hooks& hooks)
    : backend_(options.device.is_host() ? make_host_backend(hooks)
                                        : make_cuda_backend(options.device.ordinal())),
      max_blocks_(hooks.max_blocks),
      binaries_(options) {}

Plan EngineState::plan(const generator::Problem& problem) {
  Origin origin = Origin::memory;
  auto state = plans_.get(problem, [&] {
    const Plan made = plan(problem, std::nullopt);
    origin = made.origin_;
    return made.state_;
  });
  return {std::move(state), origin};
}

Plan EngineState::plan(const generator::Problem& problem, const std::optional<generator::Config>& config) {
  auto state = std::make_shared<PlanState>();
  state->problem = problem;
  state->max_blocks = max_blocks_;
  state->backend = backend_;
  Origin origin = Origin::memory;
  if (const auto work = work_of(problem)) {
    state->config = config ? *config : generator::choose(*work, backend_->target()).config;
    const generator::Source source = generator::emit(*work, state->config);
    state->name = source.name;
    state->shared_bytes = source.shared_bytes;
    state->kernel = kernels_.get(source.text, [&]() -> std::shared_ptr<const Kernel> {
      const Binary binary = binaries_.obtain(backend_->compiler(), source, generator::to_text(problem));
      origin = binary.origin;
      return backend_->load(source, binary.bytes);
    });
  }
  return {std::move(state), origin};
}

Engine EngineAccess::make(const EngineOptions& options, const Hooks& hooks) { return {options, hooks}; }

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem) {
  return engine.state_->plan(generator::checked(problem));
}

Plan EngineAccess::plan(const Engine& engine, const generator::Problem& problem,
                        const generator::Config& config) {
  return engine.state_->plan(generator::checked(problem), config);
}

generator::Target EngineAccess::target(const Engine& engine) { return engine.state_->backend()->target(); }

const EngineState& EngineAccess::state(const Engine& engine) { return *engine.state_; }

}  // namespace detail

Engine::Engine() : Engine(EngineOptions{}) {}
Engine::Engine(const EngineOptions& options) : Engine(options, detail::Hooks{}) {}
Engine::Engine(const EngineOptions& options, const detail::Hooks& hooks)
    : state_(std::make_shared<detail::EngineState>(options, hooks)) {}

Plan Engine::plan(const Gesv& problem) const { return state_->plan(generator::make_problem(problem)); }
Plan Engine::plan(const Getrf& problem) const { return state_->plan(generator::make_problem(problem)); }
Plan Engine::plan(const Getrs& problem) const { return state_->plan(generator::make_problem(problem)); }
Plan Engine::plan(std::string_view problem) const { return state_->plan(generator::parse_problem(problem)); }

void Engine::synchronize(Stream stream) const { state_->backend()->synchronize(stream); }
Device Engine::device() const { return state_->backend()->device(); }
std::string Engine::device_name() const { return state_->backend()->name(); }

std::string_view version() { return SHOAL_VERSION; }

}  // namespace shoal
