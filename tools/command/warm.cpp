#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <set>

#include <fmt/ranges.h>

#include "assembly_file.hpp"
#include "backend.hpp"
#include "bad_input.hpp"
#include "cache_folder.hpp"
#include "commands.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "decimal.hpp"
#include "devices.hpp"
#include "interruption.hpp"
#include "kernels/binaries.hpp"
#include "kernels/tuning_files.hpp"
#include "manifest.hpp"
#include "parallel.hpp"
#include "problem/text.hpp"
#include "progress.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

struct Architecture {
  std::vector<generator::Target> cards;  // the usual one first
  std::unique_ptr<detail::Compiler> compiler;
};

/// Its source is emitted again when needed, since the sources of a large manifest would fill memory.
struct Task {
  generator::Problem problem;
  generator::Config config;
  const Architecture* architecture;

  [[nodiscard]] generator::Source source() const { return generator::emit(problem, config); }
};

/// The distinct kernels to compile, and the user's tuning entries that chose among them.
class Agenda {
 public:
  explicit Agenda(generator::Tunings tunings) : tunings_(std::move(tunings)) {}

  void add_chosen(const generator::Problem& work, const Architecture& architecture) {
    for (const generator::Target& card : architecture.cards) {
      const generator::Decision decision =
          generator::decide(work, card, architecture.compiler->device(), tunings_);
      if (decision.stored && !card.may_be_cut_down) entries.push_back(*decision.stored);
      if (!add({work, decision.config, &architecture})) continue;
      if (!decision.ignored.empty() && !card.may_be_cut_down) note(decision.ignored);
    }
  }

  void add_candidates(const generator::Problem& work, const Architecture& architecture) {
    for (const generator::Config& config : generator::candidates(work, architecture.cards.front()))
      add({work, config, &architecture});
  }

  std::vector<Task> tasks;
  std::vector<generator::TuningEntry> entries;

 private:
  bool add(const Task& task) {
    const std::string device = task.architecture->compiler->device();
    const std::string source = task.source().text;
    const bool added = seen_.insert(cache::Key::of(std::array<std::string_view, 2>{device, source})).second;
    if (added) tasks.push_back(task);
    if (tasks.size() > max_kernels) {
      throw bad_input("with --candidates, '{}' brings the total past the limit of {} kernels",
                      generator::to_text(task.problem), max_kernels);
    }
    return added;
  }

  generator::Tunings tunings_;
  std::set<cache::Key> seen_;
};

struct Outcome {
  std::size_t compiled = 0;
  std::size_t cached = 0;
  std::string first_error = {};
  bool users_fault = false;  // the first error is in an assembly
};

std::size_t parse_jobs(const std::optional<std::string>& text) {
  constexpr std::int64_t most = 1024;
  if (!text) return detail::hardware_threads();
  if (const std::optional<std::int64_t> jobs = parse_decimal(*text, 1, most)) return *jobs;
  throw bad_input("-j is {}; it must be a whole number from 1 to {}", excerpt(*text), most);
}

/// Spelled one way, and without repeats.
std::vector<std::string> parse_architectures(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    for (const std::string_view word : generator::split(list, ",")) {
      const bool host = generator::lower_case(word) == "host";
      const std::string name = host ? "host" : generator::Target::parse(word).name();
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

Architecture open_architecture(const std::string& name) {
  if (name == "host") return {{detail::make_host_backend({})->target()}, detail::make_host_compiler()};
  const generator::Target target = generator::Target::parse(name);
  // It refuses an architecture that no NVRTC knows.
  detail::nvrtc::version({.sm = target.sm});
  return {target.variants(), detail::make_nvrtc_compiler(target)};
}

// Or else a folder that is shipped alone would lack the reason for its kernels, and they would miss.
void copy_tuning(const std::filesystem::path& folder, std::span<const generator::TuningEntry> entries) {
  if (entries.empty()) return;
  const generator::Tuning present = detail::read_tuning(detail::tuning_in(folder));
  const auto copied = [&](const auto& entry) { return present.find(entry.device, entry.problem) == entry; };
  if (!std::ranges::all_of(entries, copied)) detail::store_tuning(detail::tuning_in(folder), entries);
}

Outcome fill(const std::filesystem::path& folder, const std::vector<Task>& tasks, std::size_t jobs) {
  // No other folder is searched, so that this one can be shipped alone.
  const detail::Binaries binaries({.cache_dir = folder});
  const DeferredInterruption interruption;
  Progress progress("warming");
  std::mutex mutex;
  Outcome outcome;
  std::size_t finished = 0;
  const auto warm_one = [&](std::size_t index) {
    DeferredInterruption::check();
    const Task& task = tasks[index];
    const std::string text = generator::to_text(task.problem);
    try {
      const detail::Binary binary = binaries.obtain(*task.architecture->compiler, task.source(), text);
      if (binary.store_error) {
        throw Error(Error::Kind::unavailable,
                    fmt::format("cannot store kernels in {} ({}); choose a writable folder with room, with "
                                "--dir or SHOAL_CACHE_DIR",
                                folder.string(), binary.store_error.message()));
      }
      const std::scoped_lock lock(mutex);
      ++(binary.origin == Origin::disk ? outcome.cached : outcome.compiled);
    } catch (const Error& error) {
      // Only the compiler's refusal of one kernel says nothing about the next.
      if (error.kind() != Error::Kind::compilation) throw;
      const std::scoped_lock lock(mutex);
      if (outcome.first_error.empty()) {
        outcome.first_error = fmt::format("'{}': {}", generator::abbreviated(text), error.what());
        outcome.users_fault = generator::assembles(task.problem);
      }
    }
    const std::scoped_lock lock(mutex);
    progress.show(static_cast<double>(++finished) / static_cast<double>(tasks.size()));
  };
  progress.show(0);
  try {
    detail::parallel_for(tasks.size(), jobs, warm_one);
  } catch (const Error& error) {
    outcome.first_error = error.what();
    outcome.users_fault = false;
  }
  return outcome;
}

}  // namespace

Report warm(const WarmOptions& options) {
  if (options.problems.empty() && options.manifests.empty()) {
    throw bad_input("there is nothing to warm; give a problem such as 'gesv f64 n=2..8', or -f MANIFEST");
  }
  const std::size_t jobs = parse_jobs(options.jobs);
  std::vector<std::string> names = parse_architectures(options.architectures);
  ProblemList list(std::max<std::size_t>(names.size(), 1));
  read_arguments(options.problems, list, assembly_word(options.assembly));
  for (const std::string& path : options.manifests) read_manifest_file(path, list);

  if (names.empty()) names.push_back(find_target(std::nullopt).name());
  std::vector<Architecture> architectures(names.size());
  std::ranges::transform(names, architectures.begin(), open_architecture);
  const std::filesystem::path folder = cache_folder(options.dir);
  Agenda agenda(
      detail::read_tunings(detail::Settings::from({.cache_dir = folder, .cache_only = false}), note));
  for (const Architecture& architecture : architectures) {
    for (const generator::Problem& problem : list.problems()) {
      const std::optional<generator::Problem> work = generator::work_of(problem);
      if (work) agenda.add_chosen(*work, architecture);
      if (work && options.candidates) agenda.add_candidates(*work, architecture);
    }
  }
  const std::vector<Task>& tasks = agenda.tasks;
  if (tasks.empty()) note("no problem that was given needs a kernel");
  const Outcome outcome = fill(folder, tasks, jobs);
  const std::size_t failed = tasks.size() - outcome.compiled - outcome.cached;

  Report report;
  report.json = {{"compiled", outcome.compiled},
                 {"cached", outcome.cached},
                 {"failed", failed},
                 {"arch", names},
                 {"dir", folder.string()}};
  report.row("folder", folder.string());
  report.row("architectures", fmt::to_string(fmt::join(names, ", ")));
  report.row("kernels",
             fmt::format("{} compiled, {} cached, {} failed", outcome.compiled, outcome.cached, failed));
  try {
    if (failed < tasks.size()) copy_tuning(folder, agenda.entries);
  } catch (const Error& error) {
    report.fail(fmt::format("the folder lacks the tuning that chose its kernels: {}", error.what()));
  }
  if (failed > 0)
    report.fail(outcome.first_error, outcome.users_fault ? Status::bad_input : Status::machine_fault);
  return report;
}

}  // namespace shoal::command
