#include "emit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "text.hpp"
#include "tiles.hpp"

namespace shoal::generator {
namespace {

std::string_view element_name(Type type) {
  constexpr std::string_view names[] = {"float", "double", "Complex<float>", "Complex<double>"};
  return names[static_cast<int>(type)];
}

std::string tile_struct(std::string_view struct_name, const std::optional<Tile>& tile, int indent) {
  if (!tile) return "";
  return fmt::format(
      "{:{}}struct {} {{ static constexpr int offset = {}, system = {}, row = {}, column = {}; }};\n", "",
      indent, struct_name, tile->offset, tile->system, tile->row, tile->column);
}

std::string operand(std::string_view struct_name, const Layout& layout, std::int64_t ld,
                    const std::optional<Tile>& tile) {
  std::string kind(name(layout.kind()));
  std::ranges::replace(kind, '-', '_');
  return fmt::format(R"(  struct {} {{
    static constexpr Layout layout = Layout::{};
    static constexpr Index ld = {};
    static constexpr bool staged = {};
{}  }};
)",
                     struct_name, kind, ld, tile.has_value(), tile_struct("Tile", tile, 4));
}

std::string constants(const Problem& problem, const Config& config, const Tiles& tiles) {
  std::string text = fmt::format("  using Element = {};\n", element_name(problem.type));
  const auto add = [&text](std::string_view declaration, const auto& value) {
    text += fmt::format("  static constexpr {} = {};\n", declaration, value);
  };
  add("int n", problem.n);
  if (problem.solves()) {
    add("int panel", panel_width(problem));
    add("bool many_rhs", has_many_rhs(problem));
  }
  if (problem.factors()) add("bool writes_factors", problem.writes_factors());
  if (problem.operation == Operation::gesv) add("bool cramer", config.algorithm == Algorithm::cramer);
  if (problem.operation == Operation::getrs) add("Op op", fmt::format("Op::{}", name(problem.op)));
  add("int lanes", config.lanes);
  add("int threads", config.threads);
  if (tiles.work) add("int steps_per_loop", config.steps_per_loop);
  add("bool any_staged", tiles.a || tiles.pivots || tiles.b || tiles.x);
  return text + tile_struct("Work", tiles.work, 2) + tile_struct("Taken", tiles.taken, 2);
}

std::string operands(const Problem& problem, const Tiles& tiles) {
  std::string text = operand("A", problem.a, leading_dimension(problem.a, problem.n, problem.n), tiles.a);
  if (problem.has_pivots()) text += operand("Pivots", pivot_layout(problem), problem.n, tiles.pivots);
  if (problem.solves()) {
    // A count that comes with the launch must not reach the source as a packed row's length.
    const std::int64_t columns = has_many_rhs(problem) ? 0 : panel_width(problem);
    text += operand("B", problem.b, leading_dimension(problem.b, problem.n, columns), tiles.b);
    text += problem.x == problem.b
                ? "  using X = B;\n"
                : operand("X", problem.x, leading_dimension(problem.x, problem.n, columns), tiles.x);
  }
  return text;
}

}  // namespace

Source emit(const Problem& problem, const Config& config) {
  const Tiles tiles = plan_tiles(problem, config);
  const std::string entry =
      fmt::format("shoal_{}_{}_n{}", name(problem.operation), name(problem.type), problem.n);
  std::string text = fmt::format(R"(#include "{0}.cuh"

using namespace shoal::device;

struct Kernel {{
{1}{2}}};

extern "C" __global__ void __launch_bounds__({3}) {4}(const Arguments arguments) {{
  {0}<Kernel>(arguments);
}}
)",
                                 name(problem.operation), constants(problem, config, tiles),
                                 operands(problem, tiles), config.threads, entry);
  return {.name = entry, .text = std::move(text), .threads = config.threads, .shared_bytes = tiles.bytes};
}

}  // namespace shoal::generator
