// The plan of a block's shared memory: which operands are staged, where, and with what padding.
#pragma once

#include <optional>

#include "method/config.hpp"
#include "problem/problem.hpp"

namespace shoal::generator {

/// What every card gives a block without being asked.
inline constexpr int max_shared_bytes = 48 * 1024;

struct Tile {
  int offset = 0;  // in bytes; the strides are in elements
  int system = 0;
  int row = 0;
  int column = 0;
};

struct Tiles {
  std::optional<Tile> a;
  std::optional<Tile> pivots;
  std::optional<Tile> b;
  std::optional<Tile> x;  // that of the input which it may replace, if their layouts are the same
  // For LU across lanes: the finished columns, in a's own tile if it has one, and the row that each step
  // took.
  std::optional<Tile> work;
  std::optional<Tile> taken;
  int bytes = 0;
};

Tiles plan_tiles(const Problem& problem, const Config& config);

}  // namespace shoal::generator
