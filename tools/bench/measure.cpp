#include "measure.hpp"

#include "cublas_peer.hpp"
#include "engine_access.hpp"
#include "gpu.hpp"
#include "nvrtc_compiler.hpp"
#include "parallel.hpp"
#include "text.hpp"
#include "workload.hpp"

namespace shoal::bench {
namespace {

using detail::EngineAccess;

std::vector<generator::Config> configs_of(const Engine& engine, const Case& one, const Settings& settings) {
  const generator::Target target = EngineAccess::target(engine);
  if (settings.candidates) return generator::candidates(one.problem, target);
  return {generator::choose(one.problem, target).config};
}

void compile_all(const Engine& engine, const std::vector<Case>& cases, const Settings& settings) {
  std::vector<std::pair<generator::Problem, generator::Config>> kernels;
  for (const Case& one : cases) {
    for (const generator::Config& config : configs_of(engine, one, settings))
      kernels.emplace_back(one.problem, config);
  }
  detail::parallel_for(kernels.size(), detail::hardware_threads(), [&](std::size_t i) {
    EngineAccess::plan(engine, kernels[i].first, kernels[i].second);
  });
}

std::int64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<std::int64_t>(free);
}

}  // namespace

Run measure(const std::vector<Case>& cases, const Settings& settings,
            const std::function<void(const Run&)>& progress) {
  const Engine engine;
  compile_all(engine, cases, settings);
  Arena arena(engine);
  const Cublas cublas;
  Run run{.card = engine.device_name(),
          .compiler = "NVRTC " + detail::nvrtc::version(),
          .copy_bandwidth = arena.copy_bandwidth(),
          .rows = {}};

  for (const Case& one : cases) {
    const Workload workload(engine, arena, one.problem, one.batch, settings.repeats);
    const auto time = [&](const std::function<void(const Batch&)>& solver, bool in_place) {
      const Workload::Timing timing = workload.time(solver, in_place);
      return Result{timing.seconds * 1e9 / static_cast<double>(workload.batch()), timing.worst_ratio};
    };
    std::optional<Result> peer;
    if (settings.peers && Cublas::takes(one.problem)) {
      workload.make_pointers();
      peer = time([&](const Batch& batch) { cublas.run(batch); }, true);
    }
    for (const generator::Config& config : configs_of(engine, one, settings)) {
      const Plan plan = EngineAccess::plan(engine, one.problem, config);
      const std::int64_t free_before = free_device_bytes();
      const Result result = time([&](const Batch& batch) { plan.run(batch.arguments()); }, false);
      run.rows.push_back({.problem = generator::to_text(one.problem),
                          .config = generator::to_text(config),
                          .registers = plan.info().registers,
                          .batch = workload.batch(),
                          .floor = workload.bytes_per_system() / run.copy_bandwidth * 1e9,
                          .shoal = result,
                          .cublas = peer,
                          .extra_device_bytes = free_before - free_device_bytes()});
      progress(run);
    }
  }
  return run;
}

}  // namespace shoal::bench
