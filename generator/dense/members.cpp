#include "dense/members.hpp"

#include <cctype>
#include <vector>

#include "emit/spelling.hpp"
#include "rounding.hpp"

namespace shoal::generator {
namespace {

std::string capitalised(std::string_view name) {
  return fmt::format("{:c}{}", std::toupper(name[0]), name.substr(1));
}

std::string operand_structs(Dense dense, const OperandTiles& tiles) {
  const Problem& problem = dense.problem;
  // A size that comes with the launch must not reach the source as a packed operand's leading dimension.
  if (dense.many_rhs()) dense.nrhs = 0;
  if (pads(problem)) dense.rows = dense.n = 0;
  const DenseShapes shapes(dense);
  const auto spelled = [&](std::string_view name, Shape shape, const std::optional<Tile>& tile,
                           const std::vector<std::string>& unusual) {
    if (!problem[field::mixed]) shape.places = Places::none;
    return operand_struct(name, shape, tile, unusual);
  };
  std::vector<std::string> of_a;
  std::vector<std::string> of_rhs;
  if (dense.transposes_a) of_a.push_back(constant("bool transposed", true));
  if (!dense.part.empty()) of_a.push_back(constant("Part part", "Part::" + dense.part));
  if (dense.from_right) of_rhs.push_back(constant("bool transposed", true));

  std::string text = spelled("A", shapes.factors, tiles.a, of_a);
  if (dense.has_pivots) text += spelled("Pivots", shapes.pivots, tiles.pivots, {});
  for (const Shape& shape : dense.beside_factors) text += spelled(capitalised(shape.name), shape, {}, {});
  for (std::size_t i = 0; i < dense.outputs.size(); ++i) {
    const Shape& shape = dense.outputs[i];
    text +=
        spelled(capitalised(shape.name), shape, tiles.outputs.empty() ? std::nullopt : tiles.outputs[i], {});
  }
  if (dense.solves()) text += spelled("B", shapes.b, tiles.b, of_rhs);
  if (dense.solves() || dense.inverts()) {
    text += shapes.x.layout == (dense.inverts() ? shapes.a : shapes.b).layout
                ? fmt::format("  using X = {};\n", dense.inverts() ? 'A' : 'B')
                : spelled("X", shapes.x, tiles.x, of_rhs);
  }
  if (problem[field::shifted]) {
    text += fmt::format("  using Scalar = {};\n", element_name(dense.shift_type()));
    text += shapes.a.layout == shapes.factors.layout ? "  using Unshifted = A;\n"
                                                     : spelled("Unshifted", shapes.a, {}, of_a);
  }
  return text;
}

}  // namespace

std::string dense_members(const Dense& dense, const OperandTiles& tiles) {
  std::string text = constant("int m", dense.rows) + constant("int n", dense.n) +
                     op_constant("op", dense.op) + constant("bool solves", dense.solves()) +
                     constant("bool writes_factors", dense.writes_factors());
  if (dense.solves()) text += constant("bool many_rhs", dense.many_rhs());
  if (dense.shares_matrix()) text += constant("bool shares_matrix", true);
  if (dense.equilibrates) text += constant("bool equilibrates", true);
  if (!dense.spares_input) text += constant("bool spares_b", false);
  return text + dense.constants + operand_structs(dense, tiles);
}

void add_prefetch(const Dense& dense, Draft& draft) {
  const Problem& problem = dense.problem;
  const Layout::Kind kind = dense.a.kind();
  const bool packed =
      (kind == Layout::Kind::column_major || kind == Layout::Kind::row_major || problem[field::mixed]) &&
      !dense.a.ld();
  if (assembles(problem) || problem[field::masked] || pads(problem) || dense.transposes_a) return;
  // With a part, it would fetch the rest too.
  if (!packed || !dense.factors || !dense.part.empty() || dense.many_rhs() || dense.rows <= 12) return;

  // Far enough to cover the latency of memory, and a small part of the L2 cache.
  constexpr int bytes_ahead = 4 << 20;
  const int systems = std::get<BySystems>(draft.entry.sharing).systems;
  const auto call = [&](std::string_view layout, std::string_view operand, std::int64_t columns) {
    draft.opening += fmt::format(
        "  prefetch<Kernel, Kernel::{}, {}, {}, {}>(arguments, arguments.operands[Kernel::At::{}]);\n",
        layout, columns, systems, divide_up(bytes_ahead, systems * dense.matrix_bytes()), operand);
  };
  draft.headers.emplace_back("operands/prefetch.cuh");
  call("A", "a", dense.n);
  if (dense.solves()) call("B", "b", dense.nrhs);
}

}  // namespace shoal::generator
