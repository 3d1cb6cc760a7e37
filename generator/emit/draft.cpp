#include "emit/draft.hpp"

#include <algorithm>

#include "emit/spelling.hpp"
#include "problem/text.hpp"
#include "rounding.hpp"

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

Source source_of(const Problem& problem, const std::vector<Draft>& drafts, std::int64_t handed_bytes) {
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

// Registers are shared out in each quarter of a multiprocessor, and two warps there have all that they can
// use.
int with_a_warp_fewer(int blocks, int threads) {
  const int warps = divide_up(threads, 32);
  const int in_quarter = divide_up(blocks * warps, 4);
  return in_quarter <= 2 ? blocks : std::max(1, (in_quarter - 1) * 4 / warps);
}

}  // namespace

Source write_source(const Problem& problem, const std::vector<Draft>& drafts, std::int64_t handed_bytes) {
  Source source = source_of(problem, drafts, handed_bytes);
  // The bounds of complex and of the largest kernels are tuned with their spills.
  if (!source.bounds_blocks || is_complex(problem.type()) || problem.n() > 128) return source;
  std::vector<Draft> roomier = drafts;
  for (Draft& draft : roomier) draft.blocks = with_a_warp_fewer(draft.blocks, draft.entry.threads);
  if (std::string text = source_of(problem, roomier, handed_bytes).text; text != source.text)
    source.roomier_text = std::move(text);
  source.most_stack = problem.n() <= 32 ? 0 : 64;
  return source;
}

}  // namespace shoal::generator
