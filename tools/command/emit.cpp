#include "bad_input.hpp"
#include "chosen_kernel.hpp"
#include "commands.hpp"
#include "decimal.hpp"
#include "emit/header.hpp"
#include "problem/text.hpp"

namespace shoal::command {
namespace {

Report emit_header(const KernelOptions& options) {
  generator::HeaderOptions wishes{.name = options.name};
  if (options.lanes) {
    wishes.lanes = parse_decimal(*options.lanes, 1, 32);
    if (!wishes.lanes)
      throw bad_input("--lanes is {}; it must be 1, 2, 4, 8, 16 or 32", excerpt(*options.lanes));
  }
  const generator::Problem problem = problem_of(options);
  const generator::DeviceHeader header = generator::emit_header(problem, wishes);
  return {.text = header.text,
          .json = {{"problem", generator::to_text(problem)},
                   {"name", header.name},
                   {"algorithm", generator::name(header.config.algorithm)},
                   {"lanes", header.config.lanes},
                   {"source", header.text}}};
}

}  // namespace

Report emit(const KernelOptions& options) {
  if (options.header) return emit_header(options);
  const ChosenKernel kernel = choose_kernel(options);
  Report report{.text = kernel.source.text};
  report.json = describe(kernel);
  report.json["source"] = kernel.source.text;
  return report;
}

}  // namespace shoal::command
