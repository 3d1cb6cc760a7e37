#include "measure.hpp"

#include <algorithm>

#include "engine_state.hpp"
#include "gpu.hpp"
#include "nvrtc_compiler.hpp"
#include "parallel.hpp"
#include "peers.hpp"
#include "text.hpp"
#include "workload.hpp"

namespace shoal::bench {
namespace {

using detail::EngineAccess;

std::vector<generator::Config> configs_of(const Engine& engine, const Case& one, const Settings& settings) {
  const generator::Target target = EngineAccess::target(engine);
  if (settings.candidates) return generator::candidates(one.problem, target);
  return {EngineAccess::state(engine).decide(one.problem).config};
}

void compile_all(const Engine& engine, const std::vector<Case>& cases, const Settings& settings) {
  std::vector<std::pair<generator::Problem, generator::Config>> kernels;
  for (const Case& one : cases) {
    for (const generator::Config& config : configs_of(engine, one, settings))
      kernels.emplace_back(one.problem, config);
    if (const auto preparation = preparation_for(one.problem))
      kernels.emplace_back(*preparation, EngineAccess::state(engine).decide(*preparation).config);
  }
  detail::parallel_for(kernels.size(), detail::hardware_threads(), [&](std::size_t i) {
    EngineAccess::plan(engine, kernels[i].first, kernels[i].second);
  });
}

void run_in_parts(const Plan& plan, const Batch& batch, std::int64_t parts) {
  if (parts == 1) return plan.run(batch.arguments());
  std::vector<Arguments> all;
  for (std::int64_t part = 0; part < parts; ++part) {
    const std::int64_t first = batch.count * part / parts;
    all.push_back(batch.part(first, batch.count * (part + 1) / parts - first).arguments());
  }
  plan.run_all(all);
}

}  // namespace

Run measure(const std::vector<Case>& cases, const Settings& settings,
            const std::function<void(const Run&)>& progress) {
  const Engine engine;
  compile_all(engine, cases, settings);
  Arena arena(engine);
  const Peers peers(settings, engine, arena);
  Run run{.card = engine.device_name(),
          .compiler = "NVRTC " + detail::nvrtc::version(),
          .copy_bandwidth = arena.copy_bandwidth(),
          .peers = peers.names(),
          .rows = {},
          .failure = {}};

  const auto add_rows = [&](const Case& one) {
    const Workload workload(engine, arena, one.problem, one.batch, settings.repeats);
    const std::vector<std::optional<Result>> peer_results = peers.time(one.problem, workload);
    for (const generator::Config& config : configs_of(engine, one, settings)) {
      const Plan plan = EngineAccess::plan(engine, one.problem, config);
      const std::int64_t free_before = free_device_bytes();
      const Result result =
          time_solver(workload, {.name = {}, .in_place = false, .run = [&](const Batch& batch) {
                                   run_in_parts(plan, batch, one.parts);
                                 }});
      run.rows.push_back(
          {.problem = generator::to_text(one.problem),
           .config = generator::to_text(config),
           .registers = plan.info().registers,
           .batch = workload.batch(),
           .floor = workload.bytes_per_system() / run.copy_bandwidth * 1e9,
           .shoal = result,
           .peers = peer_results,
           .extra_device_bytes = plan.info().workspace_bytes + free_before - free_device_bytes()});
      progress(run);
    }
  };
  try {
    std::ranges::for_each(cases, add_rows);
  } catch (const std::exception& error) {
    if (run.rows.empty()) throw;
    run.failure = error.what();
  }
  return run;
}

}  // namespace shoal::bench
