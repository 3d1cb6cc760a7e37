#include "emit/emit.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "block/blocking.hpp"
#include "problem/text.hpp"
#include "product_tiles.hpp"
#include "rounding.hpp"
#include "team/tiles.hpp"
#include "tiling.hpp"

namespace shoal::generator {
namespace {

std::string tile_struct(std::string_view struct_name, const std::optional<Tile>& tile, int indent) {
  if (!tile) return "";
  return fmt::format(
      "{:{}}struct {} {{ static constexpr int offset = {}, system = {}, row = {}, column = {}; }};\n", "",
      indent, struct_name, tile->offset, tile->system, tile->row, tile->column);
}

std::string constant(std::string_view declaration, const auto& value) {
  return fmt::format("  static constexpr {} = {};\n", declaration, value);
}

// `unusual` is constants that replace those of OperandDefaults.
std::string operand(std::string_view struct_name, const Shape& shape, const std::optional<Tile>& tile,
                    const std::vector<std::string>& unusual = {}) {
  std::string kind(name(shape.layout.kind()));
  std::ranges::replace(kind, '-', '_');
  std::string text = fmt::format(
      R"(  struct {} : OperandDefaults {{
    static constexpr Layout layout = Layout::{};
    static constexpr Index ld = {};
    static constexpr bool staged = {};
)",
      struct_name, kind, leading_dimension(shape.layout, shape.rows, shape.columns), tile.has_value());
  if (shape.listed) text += "  " + constant("bool listed", true);
  for (const std::string& line : unusual) text += "  " + line;
  return text + tile_struct("Tile", tile, 4) + "  };\n";
}

std::string op_constant(std::string_view declaration, Op op) {
  return constant(declaration, fmt::format("Op::{}", name(op)));
}

// Those that replace the ones of KernelDefaults.
std::string option_constants(const Problem& problem) {
  std::string text;
  if (problem.forms_matrix())
    text += constant("Form form", problem.shifted ? "Form::shifted" : "Form::assembled");
  if (problem.shifted)
    text += fmt::format("  using Scalar = {};\n", element_name(type_of(Slot::alphas, problem)));
  for (const auto& [option, chosen] : {std::pair{"shares_matrix", shares_matrix(problem)},
                                       {"equilibrates", problem.equilibrate},
                                       {"assembles_rhs", problem.rhs},
                                       {"consumes", problem.consume},
                                       {"masked", problem.masked},
                                       {"listed", problem.mixed},
                                       {"padded", pads(problem)}}) {
    if (chosen) text += constant(fmt::format("bool {}", option), true);
  }
  return text;
}

std::string solver_constants(const Problem& problem) {
  std::string text = constant("int m", problem.rows()) + constant("int n", problem.n) +
                     constant("bool solves", problem.solves()) + option_constants(problem);
  if (problem.solves()) text += constant("bool many_rhs", has_many_rhs(problem));
  if (problem.factors()) text += constant("bool writes_factors", problem.writes_factors());
  if (problem.family() == Family::lu)
    text += constant("bool pivoting", problem.exchanges_rows()) + constant("bool rcond", problem.rcond);
  if (problem.operation == Operation::det) text += constant("bool logarithm", problem.logarithm);
  if (!problem.factors() && problem.solves()) text += op_constant("Op op", team_op(problem));
  if (problem.operation == Operation::trsm) {
    const bool lower = (from_the_left(problem).triangle == Triangle::lower) == (problem.op == Op::none);
    text += constant("Triangle triangle", lower ? "Triangle::lower" : "Triangle::upper") +
            constant("bool unit", problem.diagonal == Diagonal::unit);
  }
  return text;
}

std::string team_constants(const Problem& problem, const Config& config, const Tiles& tiles) {
  std::string text = constant("int threads", config.threads) + constant("int lanes", config.lanes);
  if (problem.solves()) text += constant("int rhs_width", panel_width(problem));
  if (problem.factors() && !problem.factors_by_lu()) text += op_constant("Op op", team_op(problem));
  if (problem.operation == Operation::gesv)
    text += constant("bool cramer", config.algorithm == Algorithm::cramer);
  if (config.lanes > 1) text += constant("int steps_per_loop", config.steps_per_loop);
  if (tiles.taken) text += constant("bool retires", config.retires);
  text += constant("bool any_staged", tiles.a || tiles.pivots || tiles.b || tiles.x);
  return text + tile_struct("Work", tiles.work, 2) + tile_struct("Taken", tiles.taken, 2);
}

std::string block_constants(const Problem& problem, const Config& config, const BlockMemory& memory) {
  const Blocking& blocking = config.blocking;
  std::string text = constant("int threads", config.threads) + constant("int panel_width", blocking.rank) +
                     constant("int strip", blocking.strip) +
                     constant("bool tensor_cores", blocking.tensor_cores);
  if (problem.factors())
    text += constant("bool sweeps", memory.sweeps) + constant("bool look_ahead", blocking.look_ahead);
  if (problem.factors_by_lu()) text += constant("int slots", blocking.slots);
  if (problem.forms_inverse())
    text += constant("int inverse_rows", blocking.inverse_rows) +
            constant("int inverse_notes_offset", memory.inverse_notes_offset);
  if (problem.equilibrate) text += constant("int exponents_offset", memory.exponents_offset);
  if (problem.solves()) text += constant("int rhs_width", blocking.panel);
  if (problem.solves() && !has_many_rhs(problem)) text += constant("int nrhs", problem.nrhs);
  text += constant("int ld", memory.ld) + constant("int notes_offset", memory.notes_offset) +
          constant("int notes_bytes", memory.notes_bytes);
  if (memory.workspace_bytes > 0 && problem.factors_by_lu())
    text += operand("Home", {.name = {}, .layout = Layout::column_major(memory.workspace_ld)}, {});
  return text;
}

std::string operands(Problem problem, const Config& config, const Tiles& tiles) {
  // A size that comes with the launch must not reach the source as a packed operand's leading dimension.
  if (has_many_rhs(problem)) problem.nrhs = 0;
  if (pads(problem)) problem.n = 0;
  std::vector<std::string> view;
  if (problem.side == Side::right) view.push_back(constant("bool transposed", true));
  std::vector<std::string> of_a = view;
  if (problem.operation == Operation::trsm) {
    of_a.push_back(
        constant("Part part", fmt::format("Part::{}{}", problem.diagonal == Diagonal::unit ? "strictly_" : "",
                                          name(from_the_left(problem).triangle))));
  }
  if (problem.family() == Family::cholesky) {
    // A block factors an upper triangle.
    const bool turned =
        config.algorithm == Algorithm::block && problem.factors() && problem.triangle == Triangle::lower;
    if (turned) of_a.push_back(constant("bool transposed", true));
    of_a.push_back(
        constant("Part part", fmt::format("Part::{}", name(turned ? Triangle::upper : problem.triangle))));
  }
  std::string text;
  for (const Shape& shape : operands_of(as_stored(problem))) {
    if (shape.slot == Slot::a) text += operand("A", shape, tiles.a, of_a);
    if (shape.slot == Slot::pivots) text += operand("Pivots", shape, tiles.pivots);
    if (shape.slot == Slot::b) text += operand("B", shape, tiles.b, view);
    if (shape.slot == Slot::tau) text += operand("Tau", shape, {});
    if (shape.slot != Slot::x) continue;
    text += problem.x == usual_x(problem) ? fmt::format("  using X = {};\n", problem.inverts() ? 'A' : 'B')
                                          : operand("X", shape, tiles.x, view);
  }
  if (problem.shifted) {
    text += problem.a == factor_layout(problem) ? "  using Unshifted = A;\n"
                                                : operand("Unshifted", operands_of(problem)[0], {}, of_a);
  }
  return text;
}

std::string axis_struct(std::string_view struct_name, const PlacedAxis& axis) {
  return fmt::format("  struct {} {{ static constexpr int lanes = {}, patch = {}, run = {}, step = {}; }};\n",
                     struct_name, axis.lanes, axis.patch, axis.run, axis.step);
}

std::string product_constants(const Product& product, const Config& config, const ProductTiles& tiles) {
  const Tiling& tiling = config.tiling;
  return constant("int m", product.m) + constant("int n", product.n) + constant("int k", product.k) +
         op_constant("Op op_a", product.op_a) + op_constant("Op op_b", product.op_b) +
         constant("int threads", config.threads) + constant("int depth", tiling.depth) +
         constant("int stages", tiling.stages) +
         constant("int stage_elements", tiles.stage_bytes / product.bytes) +
         constant("int steps_per_loop", config.steps_per_loop) +
         (tiling.tensor_cores ? "  using Adder = ByTensorCores<Kernel>;\n" +
                                    constant("bool across_systems", tiling.columns.patch == 1)
                              : "  using Adder = ByThreads<Kernel>;\n") +
         constant("bool keeps_a", tiling.keeps_a) + constant("bool keeps_b", tiling.keeps_b) +
         axis_struct("Systems", tiles.systems) + axis_struct("Rows", tiles.rows) +
         axis_struct("Columns", tiles.columns) + operand("A", product.a, tiles.a) +
         operand("B", product.b, tiles.b) + operand("C", product.c, tiles.c);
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

// What a kernel does before its operation.
std::string opening(const Problem& problem, const Config& config) {
  if (!problem.masked || problem.n == 0)
    return prefetches(problem, config) ? prefetch_calls(problem, config) : "";
  return fmt::format("  if (count_wanted<Kernel, {}>(arguments) == 0) return;\n", config.systems_per_block());
}

}  // namespace

std::string_view element_name(Type type) {
  constexpr std::string_view names[] = {"float", "double", "Complex<float>", "Complex<double>"};
  return names[static_cast<int>(type)];
}

std::string team_members(const Problem& problem, const Config& config, const Tiles& tiles) {
  return solver_constants(problem) + team_constants(problem, config, tiles) +
         operands(problem, config, tiles);
}

Source emit(const Problem& problem, const Config& config) {
  Source source;
  source.name = fmt::format("shoal_{}_{}_n{}", name(problem.operation), name(problem.type), problem.n);
  source.threads = config.threads;
  std::string function(name(problem.operation));
  std::string header(facts_of(problem.operation).header);
  std::string members = fmt::format("  using Element = {};\n", element_name(problem.type));
  std::string_view parameter = problem.assembles() ? "__grid_constant__ AssemblyArguments" : "Arguments";
  std::string bounds = std::to_string(config.threads);
  if (problem.n == 0) {
    function = "order_zero";
    header = "team/order_zero";
    members += constant("int threads", config.threads) + option_constants(problem);
  } else if (config.algorithm == Algorithm::tiled) {
    const Product product(problem);
    const ProductTiles tiles = plan_product_tiles(product, config.tiling);
    source.shared_bytes = tiles.bytes;
    source.bounds_blocks = true;
    if (config.tiling.spares_l1) source.shared_percent = sparing_percent;
    function = "product";
    parameter = "__grid_constant__ Products";
    members += product_constants(product, config, tiles);
    bounds += fmt::format(", {}", config.tiling.blocks);
  } else if (config.algorithm == Algorithm::block) {
    const BlockMemory memory = plan_block_memory(problem, config);
    source.shared_bytes = memory.bytes;
    source.workspace_bytes = memory.workspace_bytes;
    source.bounds_blocks = true;
    function += "_block";
    header = header.ends_with("/team") ? header.substr(0, header.size() - 4) + "block" : header + "_block";
    members +=
        solver_constants(problem) + block_constants(problem, config, memory) + operands(problem, config, {});
    bounds += fmt::format(", {}", config.blocking.blocks);
  } else {
    const Tiles tiles = plan_tiles(from_the_left(problem), config);
    source.shared_bytes = tiles.bytes;
    members += team_members(problem, config, tiles);
  }
  source.text = fmt::format(R"(#include "{7}.cuh"
{4}
namespace shoal::device {{

struct Kernel : KernelDefaults {{
{1}}};

extern "C" __global__ void __launch_bounds__({2}) {3}(const {6} arguments) {{
{5}  {0}<Kernel>(arguments);
}}

}}  // namespace shoal::device
)",
                            function, members, bounds, source.name,
                            prefetches(problem, config) ? "#include \"operands/prefetch.cuh\"\n" : "",
                            opening(problem, config), parameter, header);
  if (problem.assembles()) {
    source.text += users_part(problem, fmt::format("{}{}", is_complex(problem.type) ? "shoal::device::" : "",
                                                   element_name(problem.type)));
  }
  return source;
}

}  // namespace shoal::generator
