#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backend.hpp"
#include "kernels/binaries.hpp"
#include "kernels/recorder.hpp"
#include "kernels/settings.hpp"
#include "plan/once_map.hpp"
#include "plan/plan_state.hpp"
#include "tuning/decide.hpp"

namespace shoal::detail {

class EngineState : public std::enable_shared_from_this<EngineState> {
 public:
  EngineState(const EngineOptions& options, const Hooks& hooks);

  /// Remembered, as parsing would take most of a repeated plan's time.
  generator::Problem problem_of(std::string_view text);

  /// Checks the problem, unless it is remembered.
  Plan plan(const generator::Problem& problem);
  /// Not remembered, although its kernel is.
  Plan plan(const generator::Problem& problem, const std::optional<generator::Config>& config);
  /// The same, with a source that is given instead of the one that the two would emit.
  Plan plan(const generator::Problem& problem, const generator::Config& config,
            const generator::Source& source);
  Plan plan_mixed(const generator::Problem& problem, const MixedBatch& batch);

  /// Waits for a call of the log that is under way, and makes no more.
  void close_log();

  [[nodiscard]] generator::Decision decide(const generator::Problem& work) const;
  [[nodiscard]] Counters counters() const;
  [[nodiscard]] const std::shared_ptr<const Backend>& backend() const { return backend_; }

 private:
  EngineState(const EngineOptions& options, const Hooks& hooks, const Settings& settings);

  // These two give plans that have no workspace yet.
  Plan remembered(const generator::Problem& given);
  Plan make(const generator::Problem& problem, const std::optional<generator::Config>& config);
  [[nodiscard]] Plan with_workspace(Plan plan) const;

  [[nodiscard]] std::shared_ptr<PlanState> blank_state(const generator::Problem& problem) const;
  Plan load(std::shared_ptr<PlanState> state, const generator::Source& source, std::string_view tuning);
  Binary obtain(const generator::Source& source, const generator::Problem& problem, std::string_view tuning);
  void record(const generator::Problem& problem);
  void log(std::string_view line);

  std::shared_ptr<const Backend> backend_;
  std::int64_t max_blocks_;
  std::int64_t workspace_cap_;
  Binaries binaries_;
  std::optional<Recorder> recorder_;
  std::function<void(std::string_view)> log_;
  std::mutex log_mutex_;
  generator::Tunings tunings_;
  std::atomic<std::int64_t> memory_hits_ = 0;
  std::atomic<std::int64_t> disk_hits_ = 0;
  std::atomic<std::int64_t> compiled_ = 0;
  std::atomic<std::int64_t> unstored_ = 0;
  // There is no end to the texts, nor to the problems that need no kernel of their own.
  static constexpr std::size_t most_remembered = 1024;
  using Plans = OnceMap<generator::Problem, std::shared_ptr<const PlanState>, generator::ProblemHash>;
  OnceMap<std::string, generator::Problem> problems_{most_remembered};
  Plans plans_;
  Plans variants_{most_remembered};
  // By source, as several problems can share one kernel.
  using Kernels = std::vector<std::shared_ptr<const Kernel>>;
  OnceMap<std::string, Kernels> kernels_;
};

}  // namespace shoal::detail
