#include "emit/draft.hpp"

#include "emit/spelling.hpp"
#include "problem/text.hpp"

namespace shoal::generator {
namespace {

std::string kernel_name(const Problem& problem, bool any_size) {
  std::string text = fmt::format("shoal_{}_{}", problem.operation().name, name(problem.type()));
  for (const Key& key : problem.operation().fields.keys) {
    if (key.field->kind == Field::Kind::size && !any_size)
      text += fmt::format("_{}{}", key.field->name, std::get<std::int64_t>(problem.value(*key.field)));
  }
  return text;
}

std::string kernel_text(const Problem& problem, const Draft& draft, const Entry& entry,
                        std::string_view space) {
  const auto* by_systems = std::get_if<BySystems>(&entry.sharing);
  const std::string_view parameter = by_systems == nullptr ? "__grid_constant__ Batches"
                                     : assembles(problem)  ? "__grid_constant__ AssemblyArguments"
                                                           : "Arguments";
  std::string opening = draft.opening;
  if (problem[field::masked] && problem.n() > 0 && by_systems != nullptr && !by_systems->resident)
    opening += fmt::format("  if (count_wanted<Kernel, {}>(arguments) == 0) return;\n", by_systems->systems);
  return fmt::format(R"(
namespace {space} {{

struct Kernel : KernelDefaults {{
{members}}};

extern "C" __global__ void __launch_bounds__({threads}{blocks}) {name}(const {parameter} arguments) {{
{opening}  {function}<Kernel>(arguments);
}}

}}  // namespace {space}
)",
                     fmt::arg("space", space), fmt::arg("members", problem_members(problem) + draft.members),
                     fmt::arg("threads", entry.threads),
                     fmt::arg("blocks", draft.blocks > 0 ? fmt::format(", {}", draft.blocks) : ""),
                     fmt::arg("name", entry.name), fmt::arg("parameter", parameter),
                     fmt::arg("opening", opening), fmt::arg("function", draft.function));
}

}  // namespace

Source write_source(const Problem& problem, const std::vector<Draft>& drafts, std::int64_t handed_bytes) {
  Source source;
  source.handed_bytes = handed_bytes;
  std::string kernels;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    const Draft& draft = drafts[i];
    Entry& entry = i == 0 ? source : source.later.emplace_back();
    entry = draft.entry;
    const std::string step = fmt::format("step{}", i + 1);
    entry.name = kernel_name(problem, draft.any_size) + (i == 0 ? "" : "_" + step);
    source.bounds_blocks |= draft.blocks > 0;
    for (const std::string& header : draft.headers) source.text += fmt::format("#include \"{}\"\n", header);
    kernels += kernel_text(problem, draft, entry, i == 0 ? "shoal::device" : "shoal::device::" + step);
  }
  source.text += kernels;
  if (assembles(problem)) {
    source.text +=
        users_part(problem, fmt::format("{}{}", is_complex(problem.type()) ? "shoal::device::" : "",
                                        element_name(problem.type())));
  }
  return source;
}

}  // namespace shoal::generator
