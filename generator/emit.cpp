#include "emit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "blocking.hpp"
#include "rounding.hpp"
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

std::string constant(std::string_view declaration, const auto& value) {
  return fmt::format("  static constexpr {} = {};\n", declaration, value);
}

std::string problem_constants(const Problem& problem) {
  std::string text = fmt::format("  using Element = {};\n", element_name(problem.type));
  text += constant("int n", problem.n);
  if (problem.solves()) text += constant("bool many_rhs", has_many_rhs(problem));
  if (problem.factors()) text += constant("bool writes_factors", problem.writes_factors());
  if (problem.operation == Operation::getrs)
    text += constant("Op op", fmt::format("Op::{}", name(problem.op)));
  return text;
}

std::string team_constants(const Problem& problem, const Config& config, const Tiles& tiles) {
  std::string text = constant("int threads", config.threads) + constant("int lanes", config.lanes);
  if (problem.solves()) text += constant("int panel", panel_width(problem));
  if (problem.operation == Operation::gesv)
    text += constant("bool cramer", config.algorithm == Algorithm::cramer);
  if (config.lanes > 1) text += constant("int steps_per_loop", config.steps_per_loop);
  if (config.lanes > 1 && problem.factors()) text += constant("bool retires", config.retires);
  text += constant("bool any_staged", tiles.a || tiles.pivots || tiles.b || tiles.x);
  return text + tile_struct("Work", tiles.work, 2) + tile_struct("Taken", tiles.taken, 2);
}

std::string block_constants(const Problem& problem, const Config& config, const BlockMemory& memory) {
  const Blocking& blocking = config.blocking;
  std::string text = constant("int threads", config.threads) + constant("int rank", blocking.rank) +
                     constant("int strip", blocking.strip) +
                     constant("bool tensor_cores", blocking.tensor_cores);
  if (problem.factors())
    text += constant("int slots", blocking.slots) + constant("bool look_ahead", blocking.look_ahead) +
            constant("bool sweeps", memory.sweeps);
  if (problem.solves()) text += constant("int panel", blocking.panel);
  if (problem.solves() && !has_many_rhs(problem)) text += constant("int nrhs", problem.nrhs);
  text += constant("int ld", memory.ld) + constant("int notes_offset", memory.notes_offset) +
          constant("int notes_bytes", memory.notes_bytes);
  if (memory.workspace_bytes > 0) text += operand("Home", Layout::column_major(), memory.workspace_ld, {});
  return text;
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

std::string prefetch_calls(const Problem& problem, const Config& config) {
  // Far enough to cover the latency of memory, and a small part of the L2 cache.
  constexpr int bytes_ahead = 4 << 20;
  const int systems = config.systems_per_block();
  const auto call = [&](std::string_view layout, std::string_view argument, std::int64_t columns) {
    return fmt::format("  prefetch<Kernel, Kernel::{}, {}, {}, {}>(arguments, arguments.{});\n", layout,
                       columns, systems, divide_up(bytes_ahead, systems * matrix_bytes(problem)), argument);
  };
  return call("A", "a", problem.n) + (problem.solves() ? call("B", "b", problem.nrhs) : "");
}

}  // namespace

Source emit(const Problem& problem, const Config& config) {
  Source source;
  source.name = fmt::format("shoal_{}_{}_n{}", name(problem.operation), name(problem.type), problem.n);
  source.threads = config.threads;
  std::string function(name(problem.operation));
  std::string members = problem_constants(problem);
  std::string bounds = std::to_string(config.threads);
  if (config.algorithm == Algorithm::block) {
    const BlockMemory memory = plan_block_memory(problem, config);
    source.shared_bytes = memory.bytes;
    source.workspace_bytes = memory.workspace_bytes;
    source.bounds_blocks = true;
    function += "_block";
    members += block_constants(problem, config, memory) + operands(problem, {});
    bounds += fmt::format(", {}", config.blocking.blocks);
  } else {
    const Tiles tiles = plan_tiles(problem, config);
    source.shared_bytes = tiles.bytes;
    members += team_constants(problem, config, tiles) + operands(problem, tiles);
  }
  const std::string calls = prefetches(problem, config) ? prefetch_calls(problem, config) : "";
  source.text = fmt::format(R"(#include "{0}.cuh"
{4}
using namespace shoal::device;

struct Kernel {{
{1}}};

extern "C" __global__ void __launch_bounds__({2}) {3}(const Arguments arguments) {{
{5}  {0}<Kernel>(arguments);
}}
)",
                            function, members, bounds, source.name,
                            calls.empty() ? "" : "#include \"prefetch.cuh\"\n", calls);
  return source;
}

}  // namespace shoal::generator
