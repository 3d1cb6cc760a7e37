#include "emit/spelling.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "problem/text.hpp"

namespace shoal::generator {

std::string_view element_name(ElementType type) {
  constexpr std::string_view names[] = {"float", "double", "Complex<float>", "Complex<double>", "int"};
  return names[static_cast<int>(type)];
}

std::string op_constant(std::string_view name, Op op) {
  return constant(fmt::format("Op {}", name), fmt::format("Op::{}", generator::name(op)));
}

std::string tile_struct(std::string_view name, const std::optional<Tile>& tile) {
  if (!tile) return "";
  return fmt::format(
      "  struct {} {{ static constexpr int offset = {}, system = {}, row = {}, column = {}; }};\n", name,
      tile->offset, tile->system, tile->row, tile->column);
}

std::string operand_struct(std::string_view name, const Shape& shape, const std::optional<Tile>& tile,
                           const std::vector<std::string>& unusual) {
  std::string kind(generator::name(shape.layout.kind()));
  std::ranges::replace(kind, '-', '_');
  std::vector<std::string> lines{
      constant("Layout layout", "Layout::" + kind),
      is_open(shape.layout)
          ? constant("Index ld", "open_ld")
          : constant("Index ld", leading_dimension(shape.layout, shape.rows, shape.columns)),
      constant("bool staged", tile.has_value())};
  if (shape.listed()) lines.push_back(constant("bool listed", true));
  lines.insert(lines.end(), unusual.begin(), unusual.end());
  if (tile) lines.push_back(tile_struct("Tile", tile));
  return fmt::format("  struct {} : OperandDefaults {{\n  {}  }};\n", name, fmt::join(lines, "  "));
}

std::string problem_members(const Problem& problem) {
  std::string text =
      fmt::format("  using Element = {};\n  struct At : Absent {{\n", element_name(problem.type()));
  int position = 0;
  const Signature signature = signature_of(problem);
  for (const Shape& shape : signature.operands)
    text += "  " + constant(fmt::format("int {}", shape.name), position++);
  text += "  };\n";
  if (signature.lines > 1) text += constant("int lines", signature.lines);
  if (forms_matrix(problem))
    text += constant("Form form", assembles(problem) ? "Form::assembled" : "Form::shifted");
  for (const auto& [option, chosen] : {std::pair{"assembles_rhs", problem[field::rhs]},
                                       {"consumes", problem[field::consume]},
                                       {"masked", problem[field::masked]},
                                       {"listed", problem[field::mixed]},
                                       {"padded", pads(problem)}}) {
    if (chosen) text += constant(fmt::format("bool {}", option), true);
  }
  return text;
}

}  // namespace shoal::generator
