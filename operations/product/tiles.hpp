// The plan of a product kernel's shared memory, and of which threads read what.
#pragma once

#include "product/tiling.hpp"
#include "tile.hpp"

namespace shoal::generator::product {

/// An axis as operations/product/accumulator.cuh takes it.
struct PlacedAxis : Axis {
  int run = 1;
  int step = 1;
};

struct ProductTiles {
  PlacedAxis systems;
  PlacedAxis rows;
  PlacedAxis columns;
  Tile a;
  Tile b;
  Tile c;
  int stage_bytes = 0;  // from a tile that is not kept to its second copy
  int bytes = 0;
};

ProductTiles plan_product_tiles(const Product& product, const Tiling& tiling);

}  // namespace shoal::generator::product
