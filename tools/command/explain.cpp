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
  if (error.kind() == Error::Kind::compilation && generator::assembles(kernel.problem))
    throw bad_input("{}", error.what());
  throw;
}

int systems_of(const generator::Entry& entry) {
  return std::visit([](const auto& sharing) { return sharing.systems; }, entry.sharing);
}

Json fields_of(const generator::Entry& entry, const detail::nvrtc::Usage& usage) {
  return {{"name", entry.name},
          {"threads", entry.threads},
          {"systems_per_block", systems_of(entry)},
          {"shared_bytes", entry.shared_bytes},
          {"workspace_bytes_per_block", entry.workspace_bytes},
          {"registers", usage.registers},
          {"stack_bytes", usage.stack_bytes}};
}

void add_rows(Report& report, const generator::Entry& entry, const detail::nvrtc::Usage& usage,
              std::string_view nvrtc) {
  report.row("launch", fmt::format("{} systems, {} threads and {} bytes of shared memory a block",
                                   systems_of(entry), entry.threads, entry.shared_bytes));
  report.row("registers", fmt::format("{} a thread, with NVRTC {}", usage.registers, nvrtc));
  report.row("stack", fmt::format("{} bytes a thread", usage.stack_bytes));
  if (entry.workspace_bytes > 0)
    report.row("workspace", fmt::format("{} bytes for each block that is running", entry.workspace_bytes));
}

}  // namespace

Report explain(const ChosenKernel& kernel) {
  const generator::Source& source = kernel.source;
  const detail::nvrtc::Cubin cubin = compile(kernel);

  Report report;
  report.json = describe(kernel);
  report.json.update(
      {{"reason", kernel.choice.reason}, {"lanes", generator::mapping_of(kernel.choice.config).lanes}});
  report.json.update(fields_of(source, cubin));
  const std::string nvrtc = detail::nvrtc::version({.sm = kernel.target.sm});
  report.json["nvrtc"] = nvrtc;
  report.row("problem", generator::abbreviated(generator::to_text(kernel.problem)));
  report.row("kernel", fmt::format("{} for {}", source.name, kernel.target.name()));
  report.row("choice", generator::to_text(kernel.choice.config));
  report.row("reason", kernel.choice.reason);
  add_rows(report, source, cubin, nvrtc);

  for (std::size_t i = 0; i < source.later.size(); ++i) {
    report.json["later_kernels"].push_back(fields_of(source.later[i], cubin.later[i]));
    report.row("next kernel", source.later[i].name);
    add_rows(report, source.later[i], cubin.later[i], nvrtc);
  }
  if (source.handed_bytes > 0) {
    report.json["handed_bytes_per_system"] = source.handed_bytes;
    report.row("handed on",
               fmt::format("{} bytes of workspace for each system of a chunk", source.handed_bytes));
  }
  return report;
}

Report explain(const KernelOptions& options) { return explain(choose_kernel(options)); }

}  // namespace shoal::command
