#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <memory>
#include <mutex>
#include <set>

#include <fmt/ranges.h>

#include "backend.hpp"
#include "bad_input.hpp"
#include "binaries.hpp"
#include "cache_folder.hpp"
#include "commands.hpp"
#include "decimal.hpp"
#include "devices.hpp"
#include "interruption.hpp"
#include "manifest.hpp"
#include "nvrtc_compiler.hpp"
#include "parallel.hpp"
#include "progress.hpp"
#include "text.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

struct Architecture {
  generator::Target target;
  std::unique_ptr<detail::Compiler> compiler;
};

/// Its source is emitted again when needed, since the sources of a large manifest would fill memory.
struct Task {
  const generator::Problem* problem;
  const Architecture* architecture;

  [[nodiscard]] std::optional<generator::Source> source() const {
    const std::optional<generator::Problem> work = generator::work_of(*problem);
    if (!work) return std::nullopt;
    return generator::emit(*work, generator::choose(*work, architecture->target).config);
  }
};

struct Outcome {
  std::size_t compiled = 0;
  std::size_t cached = 0;
  std::string first_error = {};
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
  if (name == "host") return {detail::make_host_backend({})->target(), detail::make_host_compiler()};
  const generator::Target target = generator::Target::parse(name);
  detail::nvrtc::check_target(target);
  return {target, detail::make_nvrtc_compiler(target)};
}

void read_file(const std::string& path, ProblemList& list) {
  if (path == "-") return read_manifest(std::cin, "standard input", list);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw bad_input("{}: {}", path, std::generic_category().message(errno));
  read_manifest(file, path, list);
}

std::vector<Task> distinct_tasks(const ProblemList& list, const std::vector<Architecture>& architectures) {
  std::vector<Task> tasks;
  std::set<cache::Key> seen;
  for (const Architecture& architecture : architectures) {
    const std::string device = architecture.compiler->device();
    for (const generator::Problem& problem : list.problems()) {
      const Task task{&problem, &architecture};
      const std::optional<generator::Source> source = task.source();
      if (source && seen.insert(cache::Key::of(std::array<std::string_view, 2>{device, source->text})).second)
        tasks.push_back(task);
    }
  }
  return tasks;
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
    const std::string text = generator::to_text(*task.problem);
    try {
      const detail::Binary binary = binaries.obtain(*task.architecture->compiler, *task.source(), text);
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
      if (outcome.first_error.empty()) outcome.first_error = fmt::format("'{}': {}", text, error.what());
    }
    const std::scoped_lock lock(mutex);
    progress.show(static_cast<double>(++finished) / static_cast<double>(tasks.size()));
  };
  progress.show(0);
  try {
    detail::parallel_for(tasks.size(), jobs, warm_one);
  } catch (const Error& error) {
    outcome.first_error = error.what();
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
  read_arguments(options.problems, list);
  for (const std::string& path : options.manifests) read_file(path, list);

  if (names.empty()) names.push_back(find_target(std::nullopt).name());
  std::vector<Architecture> architectures(names.size());
  std::ranges::transform(names, architectures.begin(), open_architecture);
  const std::filesystem::path folder = cache_folder(options.dir);
  const std::vector<Task> tasks = distinct_tasks(list, architectures);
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
  if (failed > 0) report.fail(outcome.first_error);
  return report;
}

}  // namespace shoal::command
