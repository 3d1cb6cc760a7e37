#include "chosen_kernel.hpp"
#include "commands.hpp"

namespace shoal::command {

Report emit(const KernelOptions& options) {
  const ChosenKernel kernel = choose_kernel(options);
  Report report{.text = kernel.source.text};
  report.json = describe(kernel);
  report.json["source"] = kernel.source.text;
  return report;
}

}  // namespace shoal::command
