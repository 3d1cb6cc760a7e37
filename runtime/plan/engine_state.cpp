#include "plan/engine_state.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "kernels/tuning_files.hpp"
#include "plan/mixture.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::detail {

EngineState::EngineState(const EngineOptions& options, const Hooks& hooks)
    : EngineState(options, hooks, Settings::from(options)) {}

EngineState::EngineState(const EngineOptions& options, const Hooks& hooks, const Settings& settings)
    : backend_(options.device.is_host() ? make_host_backend(hooks)
                                        : make_cuda_backend(options.device.ordinal())),
      max_blocks_(hooks.max_blocks),
      workspace_cap_(settings.workspace_cap),
      binaries_(settings),
      recorder_(settings.record),
      log_(options.log),
      tunings_(read_tunings(settings, [this](std::string_view line) { log(line); })) {}

generator::Problem EngineState::problem_of(std::string_view text) {
  return problems_.get(std::string(text), [text] {
    generator::Problem problem = generator::parse_problem(text);
    if (problem[generator::field::mixed])
      refuse("'{}' names a kernel for shoal warm: plan a mixed batch with its orders", text);
    return problem;
  });
}

Plan EngineState::plan(const generator::Problem& problem) { return with_workspace(remembered(problem)); }

Plan EngineState::plan(const generator::Problem& problem, const std::optional<generator::Config>& config) {
  return with_workspace(make(problem, config));
}

Plan EngineState::with_workspace(Plan plan) const {
  const auto needs_slots = [](const Pass& pass) { return pass.entry.workspace_bytes > 0; };
  if (plan.state_->handed_bytes > 0 || std::ranges::any_of(plan.state_->passes, needs_slots)) {
    auto state = std::make_shared<PlanState>(*plan.state_);
    for (Pass& pass : state->passes) {
      if (auto held = pass.kernel->with_workspace(workspace_cap_)) pass.kernel = std::move(held);
    }
    if (state->handed_bytes > 0) {
      state->handed_systems = workspace_cap_ / state->handed_bytes;
      if (state->handed_systems == 0) throw_past_cap(state->handed_bytes, workspace_cap_);
      state->handover = backend_->handover();
    }
    plan.state_ = std::move(state);
  }
  backend_->tidy();
  return plan;
}

Plan EngineState::remembered(const generator::Problem& given) {
  Origin origin = Origin::memory;
  Plans& plans = generator::has_many_rhs(given) || given.n() == 0 ? variants_ : plans_;
  auto state = plans.get(given, [&] {
    const generator::Problem problem = generator::checked(given);
    record(problem);
    const Plan made = make(problem, std::nullopt);
    origin = made.origin_;
    return made.state_;
  });
  if (origin == Origin::memory && !state->passes.empty()) ++memory_hits_;
  return {std::move(state), origin};
}

Plan EngineState::make(const generator::Problem& problem, const std::optional<generator::Config>& config) {
  std::shared_ptr<PlanState> state = blank_state(problem);
  const auto work = generator::work_of(problem);
  if (!work) return {std::move(state), Origin::memory};
  const generator::Decision decision = config ? generator::Decision{.config = *config} : decide(*work);
  if (!decision.ignored.empty()) log(decision.ignored);
  state->work = Contract(*work);
  state->config = decision.config;
  return load(std::move(state), generator::emit(*work, decision.config), decision.file);
}

Plan EngineState::plan(const generator::Problem& problem, const generator::Config& config,
                       const generator::Source& source) {
  std::shared_ptr<PlanState> state = blank_state(problem);
  state->work = state->asked;
  state->config = config;
  return with_workspace(load(std::move(state), source, {}));
}

Plan EngineState::plan_mixed(const generator::Problem& problem, const MixedBatch& batch) {
  std::mutex mutex;
  Origin slowest = Origin::memory;
  auto mixture = std::make_shared<Mixture>(problem, batch, *backend_, [&](const generator::Problem& one) {
    const Plan made = remembered(one);
    const std::scoped_lock lock(mutex);
    slowest = std::max(slowest, made.origin_);
    return made.state_;
  });
  // The largest first, so that the others find room in what it takes.
  for (Mixture::Run& run : mixture->runs()) run.plan = with_workspace({run.plan, slowest}).state_;
  std::shared_ptr<PlanState> state = mixture->runs().empty()
                                         ? blank_state(problem)
                                         : std::make_shared<PlanState>(*mixture->runs().front().plan);
  state->mixture = std::move(mixture);
  return {std::move(state), slowest};
}

std::shared_ptr<PlanState> EngineState::blank_state(const generator::Problem& problem) const {
  auto state = std::make_shared<PlanState>();
  state->asked = Contract(problem);
  for (const Role& role : state->asked.roles) {
    state->operands.push_back({{role.name, role.member},
                               role.element,
                               role.layout,
                               role.rows,
                               role.columns,
                               role.read,
                               role.written,
                               role.optional});
  }
  state->max_blocks = max_blocks_;
  state->backend = backend_;
  return state;
}

Plan EngineState::load(std::shared_ptr<PlanState> state, const generator::Source& source,
                       std::string_view tuning) {
  Origin origin = Origin::memory;
  std::vector<generator::Entry> entries{source};
  entries.insert(entries.end(), source.later.begin(), source.later.end());
  const Kernels kernels = kernels_.get(source.text, [&] {
    const Binary binary = obtain(source, state->asked.problem, tuning);
    origin = binary.origin;
    Kernels loaded;
    for (const generator::Entry& entry : entries) loaded.push_back(backend_->load(entry, binary.bytes));
    return loaded;
  });
  for (std::size_t i = 0; i < entries.size(); ++i) state->passes.push_back({entries[i], kernels[i]});
  state->handed_bytes = source.handed_bytes;
  return {std::move(state), origin};
}

generator::Decision EngineState::decide(const generator::Problem& work) const {
  return generator::decide(work, backend_->target(), backend_->compiler().device(), tunings_);
}

Binary EngineState::obtain(const generator::Source& source, const generator::Problem& problem,
                           std::string_view tuning) {
  Binary binary = binaries_.obtain(backend_->compiler(), source, generator::to_text(problem), tuning);
  ++(binary.origin == Origin::disk ? disk_hits_ : compiled_);
  if (binary.store_error) ++unstored_;
  log(binary.story);
  return binary;
}

// Before the kernel is looked for, so that a miss in cache-only mode is recorded too.
void EngineState::record(const generator::Problem& problem) {
  if (!recorder_ || !generator::work_of(problem)) return;
  const std::string text = generator::to_text(problem);
  if (const std::error_code error = recorder_->record(text)) {
    log(fmt::format("could not record '{}' in {}: {}", generator::abbreviated(text),
                    recorder_->path().string(), error.message()));
  }
}

void EngineState::log(std::string_view line) {
  const std::scoped_lock lock(log_mutex_);
  if (log_) log_(line);
}

void EngineState::close_log() {
  const std::scoped_lock lock(log_mutex_);
  log_ = nullptr;
}

Counters EngineState::counters() const {
  return {.memory_hits = memory_hits_, .disk_hits = disk_hits_, .compiled = compiled_, .unstored = unstored_};
}

}  // namespace shoal::detail
