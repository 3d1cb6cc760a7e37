#include <fmt/format.h>

#include "bad_input.hpp"
#include "chosen_kernel.hpp"
#include "commands.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "problem/text.hpp"

namespace shoal::command {
namespace {

detail::nvrtc::Cubin compile(const ChosenKernel& kernel) try {
  return detail::nvrtc::compile(kernel.source, kernel.target);
} catch (const Error& error) {
  if (error.kind() == Error::Kind::compilation && kernel.problem.assembles())
    throw bad_input("{}", error.what());
  throw;
}

}  // namespace

Report explain(const KernelOptions& options) {
  const ChosenKernel kernel = choose_kernel(options);
  const generator::Config& config = kernel.choice.config;
  const detail::nvrtc::Cubin cubin = compile(kernel);

  Report report;
  report.json = describe(kernel);
  report.json.update({{"reason", kernel.choice.reason},
                      {"lanes", config.lanes},
                      {"threads", kernel.source.threads},
                      {"systems_per_block", config.systems_per_block()},
                      {"shared_bytes", kernel.source.shared_bytes},
                      {"workspace_bytes_per_block", kernel.source.workspace_bytes},
                      {"registers", cubin.registers},
                      {"stack_bytes", cubin.stack_bytes},
                      {"nvrtc", detail::nvrtc::version()}});

  report.row("problem", generator::abbreviated(generator::to_text(kernel.problem)));
  report.row("kernel", fmt::format("{} for {}", kernel.source.name, kernel.target.name()));
  report.row("choice", generator::to_text(config));
  report.row("reason", kernel.choice.reason);
  report.row("launch",
             fmt::format("{} systems, {} threads and {} bytes of shared memory a block",
                         config.systems_per_block(), kernel.source.threads, kernel.source.shared_bytes));
  report.row("registers",
             fmt::format("{} a thread, with NVRTC {}", cubin.registers, detail::nvrtc::version()));
  report.row("stack", fmt::format("{} bytes a thread", cubin.stack_bytes));
  if (kernel.source.workspace_bytes > 0)
    report.row("workspace",
               fmt::format("{} bytes for each block that is running", kernel.source.workspace_bytes));
  return report;
}

}  // namespace shoal::command
