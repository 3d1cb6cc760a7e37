// What the kernels of teams and of blocks have in common.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dense/dense.hpp"
#include "emit/draft.hpp"
#include "tile.hpp"

namespace shoal::generator {

/// Of the operands that pass through shared memory.
struct OperandTiles {
  std::optional<Tile> a;
  std::optional<Tile> pivots;
  std::optional<Tile> b;
  std::optional<Tile> x;  // that of the input which it may replace, if their layouts are the same
  std::vector<std::optional<Tile>> outputs;  // none, or one for each of Dense::outputs
};

/// The sizes, the family's constants, and a struct for each operand.
std::string dense_members(const Dense& dense, const OperandTiles& tiles);

/// Makes each block ask the L2 cache for a later one's systems, if they lie so that this gains.
void add_prefetch(const Dense& dense, Draft& draft);

}  // namespace shoal::generator
