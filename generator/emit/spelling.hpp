// The members of a kernel's struct K, as the device code spells them. Each is whole lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "problem/signature.hpp"
#include "tile.hpp"

namespace shoal::generator {

std::string_view element_name(ElementType type);
inline std::string_view element_name(Type type) { return element_name(element_type(type)); }

/// `constant("int n", 3)`
std::string constant(std::string_view declaration, const auto& value) {
  return fmt::format("  static constexpr {} = {};\n", declaration, value);
}

std::string op_constant(std::string_view name, Op op);

/// Empty if there is no tile.
std::string tile_struct(std::string_view name, const std::optional<Tile>& tile);

/// `unusual` is constants that replace those of OperandDefaults.
std::string operand_struct(std::string_view name, const Shape& shape, const std::optional<Tile>& tile = {},
                           const std::vector<std::string>& unusual = {});

/// What every kernel of the problem has: its Element, its options, and the position of each operand.
std::string problem_members(const Problem& problem);

}  // namespace shoal::generator
