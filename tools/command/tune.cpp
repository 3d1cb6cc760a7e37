#include <algorithm>
#include <mutex>
#include <set>

#include "bad_input.hpp"
#include "commands.hpp"
#include "contest.hpp"
#include "decimal.hpp"
#include "devices.hpp"
#include "free_memory.hpp"
#include "interruption.hpp"
#include "kernels/tuning_files.hpp"
#include "manifest.hpp"
#include "parallel.hpp"
#include "plan/engine_state.hpp"
#include "problem/text.hpp"
#include "progress.hpp"
#include "workload.hpp"

namespace shoal::command {
namespace {

using detail::EngineAccess;
using generator::Config;
using generator::Problem;

constexpr int repeats = 5;
constexpr std::int64_t host_batch = 32;

/// A problem and its candidates, the formula's first.
struct Lineup {
  Problem problem;
  std::vector<Config> configs;
  std::vector<std::string> errors;  // the compiler's, for each candidate
};

std::optional<std::int64_t> parse_batch(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (const std::optional<std::int64_t> batch = parse_decimal(*text, 1, INT32_MAX)) return batch;
  throw bad_input("--batch is {}; it must be a whole number from 1 to {}", excerpt(*text), INT32_MAX);
}

std::filesystem::path tuning_file(const std::optional<std::string>& file) {
  if (file && file->empty()) throw bad_input("--file is empty; name a file");
  if (auto path = detail::Settings::from({.cache_only = false, .tuning = file}).tuning)
    return std::move(*path);
  throw Error(Error::Kind::unavailable,
              "there is no tuning file, as HOME is not set; set SHOAL_TUNING to one");
}

/// Its kernel only fills in ones or scales an output, so there is nothing to choose between.
bool has_empty_size(const Problem& problem) {
  return std::ranges::any_of(problem.operation().fields.keys, [&](const generator::Key& key) {
    return key.field->kind == generator::Field::Kind::size &&
           generator::from_value<std::int64_t>(problem.value(*key.field)) == 0;
  });
}

/// One for each entry: the first problem that would use it.
std::vector<Lineup> distinct_lineups(const ProblemList& list, const generator::Target& target) {
  std::vector<Lineup> lineups;
  std::set<std::string> seen;
  for (const Problem& problem : list.problems()) {
    const std::optional<Problem> work = generator::work_of(problem);
    if (!work || has_empty_size(*work)) continue;
    if (!seen.insert(generator::tuning_key(*work)).second) continue;
    const std::vector<Config> configs = generator::candidates(*work, target);
    lineups.push_back({*work, configs, std::vector<std::string>(configs.size())});
  }
  if (lineups.empty())
    throw bad_input("no problem that was given has a choice of kernels, so there is nothing to tune");
  return lineups;
}

std::size_t operand_bytes(const detail::Backend& backend, const std::vector<Lineup>& lineups,
                          std::optional<std::int64_t> batch) {
  // Several times the largest L2 cache.
  constexpr std::size_t enough = std::size_t{256} << 20;
  // One share is left for the kernels and their workspaces.
  const std::size_t most = detail::free_bytes(backend.device()) / (bench::Arena::operands + 1);
  std::size_t bytes = backend.device().is_host() ? 0 : std::min(enough, most);
  for (const Lineup& lineup : lineups) {
    const double needed = bench::Arena::bytes_for(lineup.problem, batch.value_or(1));
    if (needed > static_cast<double>(most)) {
      throw bad_input(
          "a batch of {} of '{}' has an operand of {:.0f} bytes, and the device has room to tune {}",
          batch.value_or(1), generator::to_text(lineup.problem), needed, most);
    }
    bytes = std::max(bytes, static_cast<std::size_t>(needed));
  }
  return bytes;
}

void compile_all(const Engine& engine, std::vector<Lineup>& lineups) {
  std::vector<std::pair<Lineup*, std::size_t>> tasks;
  for (Lineup& lineup : lineups) {
    for (std::size_t i = 0; i < lineup.configs.size(); ++i) tasks.emplace_back(&lineup, i);
  }
  const DeferredInterruption interruption;
  Progress progress("compiling");
  std::mutex mutex;
  std::size_t finished = 0;
  progress.show(0);
  detail::parallel_for(tasks.size(), detail::hardware_threads(), [&](std::size_t task) {
    DeferredInterruption::check();
    const auto [lineup, i] = tasks[task];
    try {
      EngineAccess::plan(engine, lineup->problem, lineup->configs[i]);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::compilation && error.kind() != Error::Kind::device) throw;
      lineup->errors[i] = error.what();
    }
    const std::scoped_lock lock(mutex);
    progress.show(static_cast<double>(++finished) / static_cast<double>(tasks.size()));
  });
}

Trial try_candidate(const Engine& engine, const bench::Workload& workload, const Lineup& lineup,
                    std::size_t i) {
  DeferredInterruption::check();
  if (!lineup.errors[i].empty()) return {.error = lineup.errors[i]};
  try {
    const Plan plan = EngineAccess::plan(engine, lineup.problem, lineup.configs[i]);
    const auto timing = workload.time([&](const bench::Batch& batch) { plan.run(batch.arguments()); }, false);
    return {.seconds = timing.seconds, .ratio = timing.worst_ratio, .registers = plan.info().registers};
  } catch (const Error& error) {
    // A refused launch spares the device. A fault inside a kernel does not, and nothing more can be timed.
    try {
      engine.synchronize();
    } catch (const Error&) {
      throw Error(error.kind(), fmt::format("'{}' with '{}': {}", generator::to_text(lineup.problem),
                                            generator::to_text(lineup.configs[i]), error.what()));
    }
    return {.error = error.what()};
  }
}

/// What has been found so far, in the forms in which it is printed and stored.
struct Results {
  std::string device;
  std::string card;
  Report report = {};
  Json problems = Json::array();
  std::vector<generator::TuningEntry> entries = {};
  std::size_t wrong = 0;
  std::size_t failed = 0;
  std::string first_error = {};

  void add(const Lineup& lineup, const Contest& contest, std::int64_t batch);
  Json add_trial(const std::string& problem, const std::string& config, const Trial& trial, double scale);
};

Json Results::add_trial(const std::string& problem, const std::string& config, const Trial& trial,
                        double scale) {
  if (!trial.error.empty()) {
    if (failed++ == 0) first_error = fmt::format("'{}' with '{}': {}", problem, config, trial.error);
    return {{"config", config}, {"right", false}, {"error", trial.error}};
  }
  if (!trial.right()) {
    ++wrong;
    note(fmt::format("'{}' with '{}' is wrong: its residual ratio is {:.3g}", problem, config, trial.ratio));
  }
  return {{"config", config},
          {"right", trial.right()},
          {"nanoseconds", trial.seconds * scale},
          {"ratio", trial.ratio},
          {"registers", trial.registers}};
}

void Results::add(const Lineup& lineup, const Contest& contest, std::int64_t batch) {
  const std::string problem = generator::to_text(lineup.problem);
  const double scale = 1e9 / static_cast<double>(batch);
  Json candidates = Json::array();
  for (std::size_t i = 0; i < lineup.configs.size(); ++i)
    candidates.push_back(add_trial(problem, generator::to_text(lineup.configs[i]), contest.trials[i], scale));
  problems.push_back({{"problem", problem},
                      {"batch", batch},
                      {"winner", contest.winner ? Json(candidates[*contest.winner]["config"]) : Json()},
                      {"speedup", contest.speedup ? Json(*contest.speedup) : Json()},
                      {"candidates", candidates}});
  if (!contest.winner) {
    report.text += fmt::format("{}: no candidate is right\n", problem);
    return;
  }
  const std::string winner = generator::to_text(lineup.configs[*contest.winner]);
  std::string verdict = contest.speedup ? fmt::format("{:.2f}x", *contest.speedup) : "the formula failed";
  if (contest.winner == 0) verdict = "as the formula";
  report.text += fmt::format("{}: {} ({:.4g} ns a system, {})\n", problem, winner,
                             contest.trials[*contest.winner].seconds * scale, verdict);
  entries.push_back({device, generator::tuning_key(lineup.problem), winner, verdict + ", " + card});
}

void time_all(const Engine& engine, bench::Arena& arena, const std::vector<Lineup>& lineups,
              std::optional<std::int64_t> batch, Results& results) {
  Progress progress("timing");
  for (const Lineup& lineup : lineups) {
    progress.show(static_cast<double>(results.problems.size()) / static_cast<double>(lineups.size()));
    const bench::Workload workload(arena, lineup.problem, batch, repeats);
    const auto time = [&](std::size_t i) { return try_candidate(engine, workload, lineup, i); };
    results.add(lineup, hold_contest(lineup.configs.size(), time), workload.batch());
  }
}

}  // namespace

Report tune(const TuneOptions& options) {
  if (options.problems.empty() && options.manifests.empty())
    throw bad_input("there is nothing to tune; give a problem such as 'gesv f64 n=2..8', or -f MANIFEST");
  const Device device = parse_device(options.device).value_or(Device::cuda());
  std::optional<std::int64_t> batch = parse_batch(options.batch);
  if (!batch && device.is_host()) batch = host_batch;
  ProblemList list;
  read_arguments(options.problems, list);
  for (const std::string& path : options.manifests) read_manifest_file(path, list);
  const std::filesystem::path file = tuning_file(options.file);
  detail::read_tuning(file);

  const Engine engine({.device = device, .cache_only = false});
  const detail::Backend& backend = *EngineAccess::state(engine).backend();
  std::vector<Lineup> lineups = distinct_lineups(list, backend.target());
  const std::size_t bytes = operand_bytes(backend, lineups, batch);
  // A file that cannot be written should not be found out only after the work.
  detail::store_tuning(file, {});
  compile_all(engine, lineups);
  bench::Arena arena(engine, bytes);

  Results results{.device = backend.compiler().device(), .card = backend.name()};
  Report& report = results.report;
  // Whatever stops the timing, a signal too, the problems that were finished are stored.
  const DeferredInterruption interruption;
  try {
    time_all(engine, arena, lineups, batch, results);
  } catch (const std::exception& error) {
    results.first_error = message_of(error);
  }
  try {
    detail::store_tuning(file, results.entries);
  } catch (const Error& error) {
    results.first_error = error.what();
    results.entries.clear();
  }

  const Counters kernels = engine.counters();
  report.json = {{"device_name", results.card},  {"arch", results.device},
                 {"file", file.string()},        {"stored", results.entries.size()},
                 {"compiled", kernels.compiled}, {"wrong", results.wrong},
                 {"failed", results.failed},     {"problems", std::move(results.problems)}};
  report.text += '\n';
  report.row("device", fmt::format("{} ({})", results.card, results.device));
  report.row("stored", fmt::format("{} of {} in {}", results.entries.size(), lineups.size(), file.string()));
  if (results.wrong > 0) report.status = Status::bad_data;
  if (!results.first_error.empty()) report.fail(results.first_error);
  return report;
}

}  // namespace shoal::command
