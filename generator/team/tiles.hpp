// The plan of a block's shared memory: which operands are staged, where, and with what padding.
#pragma once

#include <algorithm>
#include <optional>

#include "dense/members.hpp"
#include "team/needs.hpp"

namespace shoal::generator {

struct Tiles : OperandTiles {
  std::optional<Tile> work;  // see TeamScratch
  std::optional<Tile> marks;
  int bytes = 0;

  [[nodiscard]] bool any_staged() const {
    return a || pivots || b || x ||
           std::ranges::any_of(outputs, [](const auto& tile) { return tile.has_value(); });
  }
};

Tiles plan_tiles(const TeamNeeds& team, const TeamConfig& config);

}  // namespace shoal::generator
