#include "measure.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

#include "cuda/nvrtc_compiler.hpp"
#include "gpu.hpp"
#include "parallel.hpp"
#include "peers.hpp"
#include "plan/engine_state.hpp"
#include "problem/text.hpp"
#include "workload.hpp"

namespace shoal::bench {
namespace {

using detail::EngineAccess;

std::vector<generator::Config> configs_of(const Engine& engine, const Case& one, const Settings& settings) {
  const generator::Target target = EngineAccess::target(engine);
  if (settings.candidates) return generator::candidates(one.problem, target);
  return {EngineAccess::state(engine).decide(one.problem).config};
}

// A kernel that fails here fails again when its case is run, and is reported then.
void compile_all(const Engine& engine, const std::vector<Case>& cases, const Settings& settings) {
  std::vector<std::pair<generator::Problem, generator::Config>> kernels;
  for (const Case& one : cases) {
    for (const generator::Config& config : configs_of(engine, one, settings))
      kernels.emplace_back(one.problem, config);
  }
  detail::parallel_for(kernels.size(), detail::hardware_threads(), [&](std::size_t i) {
    try {
      EngineAccess::plan(engine, kernels[i].first, kernels[i].second);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::unavailable) throw;
    }
  });
}

// Notes a failure, and returns whether the GPU can go on.
template <class Work>
bool survive(Run& run, const std::string& what, Work work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    run.failures.push_back(fmt::format("{}: {}", what, error.what()));
    fmt::print(stderr, "shoal_bench: {}\n", run.failures.back());
    return cudaDeviceSynchronize() == cudaSuccess;
  }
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

Row time_shoal(const Plan& plan, const Workload& workload, std::int64_t parts) {
  const std::int64_t free_before = free_device_bytes();
  Row row;
  row.shoal = time_solver(workload, {.name = {}, .in_place = false, .run = [&](const Batch& batch) {
                                       run_in_parts(plan, batch, parts);
                                     }});
  row.registers = plan.info().registers;
  row.batch = workload.batch();
  row.extra_device_bytes = plan.info().workspace_bytes + free_before - free_device_bytes();
  return row;
}

}  // namespace

Run measure(const std::vector<Case>& cases, const Settings& settings,
            const std::function<void(const Run&)>& progress) {
  const Engine engine;
  compile_all(engine, cases, settings);
  Arena arena(engine, settings.operand_mib << 20);
  const Peers peers(settings, engine, arena);
  Run run{.card = engine.device_name(),
          .compiler = "NVRTC " + detail::nvrtc::version(),
          .copy_bandwidth = arena.copy_bandwidth(),
          .peers = peers.names(),
          .rows = {},
          .failures = {}};

  for (const Case& one : cases) {
    const std::string problem = generator::to_text(one.problem);
    std::optional<Workload> workload;
    std::optional<std::vector<std::optional<Result>>> peer_results;
    const auto prepare = [&] {
      workload.emplace(arena, one.problem, one.batch, settings.repeats);
      peer_results = peers.time(one.problem, *workload);
    };
    if (!survive(run, fmt::format("'{}'", problem), prepare)) return run;
    if (!peer_results) continue;
    for (const generator::Config& config : configs_of(engine, one, settings)) {
      const auto add_row = [&] {
        Row row = time_shoal(EngineAccess::plan(engine, one.problem, config), *workload, one.parts);
        row.problem = problem;
        row.config = generator::to_text(config);
        row.floor = workload->bytes_per_system() / run.copy_bandwidth * 1e9;
        row.peers = *peer_results;
        run.rows.push_back(row);
        progress(run);
      };
      if (!survive(run, fmt::format("'{}' with '{}'", problem, generator::to_text(config)), add_row))
        return run;
    }
  }
  return run;
}

}  // namespace shoal::bench
