#include "chosen_kernel.hpp"

#include <fmt/ranges.h>

#include "bad_input.hpp"
#include "devices.hpp"
#include "text.hpp"
#include "tuning_files.hpp"

namespace shoal::command {

ChosenKernel choose_kernel(const KernelOptions& options) {
  const generator::Problem problem =
      generator::parse_problem(fmt::to_string(fmt::join(options.problem, " ")));
  if (problem.n == 0) {
    throw bad_input("'{}' is empty and has no kernel; give n from 1 to {}", generator::to_text(problem),
                    generator::max_order);
  }
  const generator::Target target = find_target(options.arch);
  const generator::Tunings tunings =
      detail::read_tunings(detail::Settings::from({.cache_only = false}), note);
  const generator::Decision choice = generator::decide(problem, target, target.name(), tunings);
  return {.problem = problem,
          .target = target,
          .choice = choice,
          .source = generator::emit(problem, choice.config)};
}

Json describe(const ChosenKernel& kernel) {
  return {{"problem", generator::to_text(kernel.problem)},
          {"arch", kernel.target.name()},
          {"name", kernel.source.name},
          {"algorithm", generator::name(kernel.choice.config.algorithm)},
          {"config", generator::to_text(kernel.choice.config)}};
}

}  // namespace shoal::command
