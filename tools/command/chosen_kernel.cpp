#include "chosen_kernel.hpp"

#include <fmt/ranges.h>

#include "assembly_file.hpp"
#include "bad_input.hpp"
#include "devices.hpp"
#include "kernels/tuning_files.hpp"
#include "problem/text.hpp"

namespace shoal::command {
namespace {

// A plan never finds such an entry, and so cannot complain of it.
void note_misspelt_entries(const generator::Tunings& tunings) {
  for (const generator::Tuning& table : tunings.stored) {
    for (const generator::TuningEntry& entry : table.entries()) {
      if (const auto fault = generator::fault_of(entry))
        note(
            fmt::format("{}: the entry for {} is ignored: {}", table.name(), excerpt(entry.problem), *fault));
    }
  }
}

}  // namespace

generator::Problem problem_of(const KernelOptions& options) {
  return generator::parse_problem(
      fmt::format("{}{}", fmt::join(options.problem, " "), assembly_word(options.assembly)));
}

ChosenKernel choose_kernel(const KernelOptions& options) {
  const generator::Problem problem = problem_of(options);
  const std::optional<generator::Problem> work = generator::work_of(problem);
  if (!work) {
    throw bad_input("'{}' is empty and has no kernel; n, m and nrhs must be at least 1",
                    generator::to_text(problem));
  }
  const generator::Target target = find_target(options.arch);
  const generator::Tunings tunings =
      detail::read_tunings(detail::Settings::from({.cache_only = false}), note);
  note_misspelt_entries(tunings);
  const generator::Decision choice = generator::decide(*work, target, target.name(), tunings);
  return {.problem = problem,
          .target = target,
          .choice = choice,
          .source = generator::emit(*work, choice.config)};
}

Json describe(const ChosenKernel& kernel) {
  return {{"problem", generator::to_text(kernel.problem)},
          {"arch", kernel.target.name()},
          {"name", kernel.source.name},
          {"algorithm", generator::name(generator::mapping_of(kernel.choice.config).algorithm)},
          {"config", generator::to_text(kernel.choice.config)}};
}

}  // namespace shoal::command
