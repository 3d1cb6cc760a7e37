#include "peers.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include <fmt/format.h>

#include "gpu.hpp"
#include "problem/text.hpp"

namespace shoal::bench {
namespace {

std::unique_ptr<Peer> open(std::string_view key, const Settings& settings, const Engine& engine,
                           const Arena& arena) {
  if (key == "magma") return open_magma(settings.magma, engine, arena);
  if (key == "cusolverdx") return open_cusolverdx(settings.cusolverdx, engine, arena);
  if (key == "cublas") return open_cublas(engine);
#ifdef SHOAL_HAS_CUSOLVER
  if (key == "cusolver") return open_cusolver(engine);
#endif
#ifdef SHOAL_HAS_CUSPARSE
  if (key == "cusparse") return open_cusparse(engine);
#endif
  throw std::runtime_error("the benchmark was built without it");
}

template <class Work>
void attempt(const std::string& what, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    fmt::print(stderr, "shoal_bench: {} is left out: {}\n", what, error.what());
  }
  // A refused launch must not be blamed on the next peer. A fault in a kernel outlasts this.
  cudaGetLastError();
  if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess)
    throw std::runtime_error(fmt::format("{} left the GPU unusable: {}", what, cudaGetErrorString(error)));
}

bool better(const Result& a, const Result& b) {
  return a.right() == b.right() ? a.nanoseconds < b.nanoseconds : a.right();
}

std::optional<Result> attempt_solver(const std::string& what, const Workload& workload,
                                     const Solver& solver) {
  const std::string which = fmt::format("{} ({})", what, solver.name);
  std::optional<Result> result;
  attempt(which, [&] { result = time_solver(workload, solver); });
  if (result && !result->right())
    fmt::print(stderr, "shoal_bench: {} is wrong: its ratio is {:.3g}. It takes {:.4g} ns a system\n", which,
               result->ratio, result->nanoseconds);
  return result;
}

// A routine that lays the batch along a grid's second or third dimension fails on a longer one, sometimes
// without saying so.
std::optional<Result> attempt_whole_then_split(const std::string& what, const Workload& workload,
                                               const Solver& solver) {
  static constexpr std::int64_t grid_limit = 65535;
  std::optional<Result> whole = attempt_solver(what, workload, solver);
  if ((whole && whole->right()) || solver.slow || solver.prepare || workload.batch() <= grid_limit)
    return whole;
  const Solver split{.name = fmt::format("{}, {} a call", solver.name, grid_limit),
                     .in_place = solver.in_place,
                     .run = [&](const Batch& batch) {
                       for (std::int64_t first = 0; first < batch.count; first += grid_limit)
                         solver.run(batch.part(first, std::min(grid_limit, batch.count - first)));
                     }};
  const std::optional<Result> in_parts = attempt_solver(what, workload, split);
  return in_parts ? in_parts : whole;
}

}  // namespace

Result time_solver(const Workload& workload, const Solver& solver) {
  constexpr double slow_seconds = 0.03;
  const std::int64_t systems =
      solver.slow ? workload.systems_for(slow_seconds, solver.run, solver.in_place) : workload.batch();
  const Workload::Timing timing = workload.time(solver.run, solver.in_place, systems, solver.prepare);
  return {.nanoseconds = timing.seconds * 1e9 / static_cast<double>(systems),
          .ratio = timing.worst_ratio,
          .systems = systems,
          .solver = solver.name};
}

Peers::Peers(const Settings& settings, const Engine& engine, const Arena& arena) {
  for (const std::string key : peer_keys) {
    if (std::ranges::count(settings.peers, key) == 0) continue;
    attempt(key, [&] {
      std::unique_ptr<Peer> peer = open(key, settings, engine, arena);
      const std::string release = peer->release();
      entries_.push_back({.name = {.key = key, .release = release}, .peer = std::move(peer)});
    });
  }
}

std::vector<PeerName> Peers::names() const {
  std::vector<PeerName> names(entries_.size());
  std::ranges::transform(entries_, names.begin(), &Entry::name);
  return names;
}

std::vector<std::optional<Result>> Peers::time(const generator::Problem& problem,
                                               const Workload& workload) const {
  std::vector<std::optional<Result>> results;
  bool has_pointers = false;
  for (const Entry& entry : entries_) {
    const std::string what = fmt::format("{} on '{}'", entry.name.key, generator::to_text(problem));
    std::vector<Solver> solvers;
    attempt(what, [&] { solvers = entry.peer->solvers(problem, workload.batch()); });
    std::optional<Result>& best = results.emplace_back();
    std::map<std::string, double> times;
    std::map<std::string, double> wrong_times;
    for (const Solver& solver : solvers) {
      if (solver.in_place && !solver.slow && !solver.prepare && !has_pointers) {
        workload.make_pointers();
        has_pointers = true;
      }
      const std::optional<Result> result = attempt_whole_then_split(what, workload, solver);
      if (!result) continue;
      (result->right() ? times : wrong_times)[result->solver] = result->nanoseconds;
      if (!best || better(*result, *best)) best = result;
    }
    if (!best) continue;
    best->solvers = times;
    best->wrong_solvers = wrong_times;
  }
  return results;
}

}  // namespace shoal::bench
