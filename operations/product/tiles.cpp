// A tile keeps the order of its operand's layout, so that the block's copy meets few bank conflicts. Its
// padding is for the threads' own reads, and is found by trying it on the first warp's.
#include "product/tiles.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "rounding.hpp"

namespace shoal::generator::product {
namespace {

using Kind = Layout::Kind;

// One index of a tile: an axis of C, or else the terms of the sums.
struct Dimension {
  int extent = 1;
  PlacedAxis* axis = nullptr;
  int Tile::*stride = nullptr;
};

// From the one whose neighbours are nearest in memory.
using Dimensions = std::array<Dimension, 3>;

Dimensions in_order(const Shape& shape, Op op, Dimension systems, Dimension rows, Dimension columns) {
  if (op != Op::none) std::swap(rows, columns);
  if (is_shared(shape)) systems = {};
  systems.stride = &Tile::system;
  rows.stride = &Tile::row;
  columns.stride = &Tile::column;
  if (shape.layout.kind() == Kind::interleaved) return {systems, rows, columns};
  if (shape.layout.kind() == Kind::row_major) return {columns, rows, systems};
  return {rows, columns, systems};
}

Dimension along(PlacedAxis& axis) { return {.extent = axis.tile(), .axis = &axis}; }

class Padder {
 public:
  explicit Padder(const Product& product) : product_(product) {}

  // Returns the tile's bytes.
  int pad(Tile& tile, const Dimensions& order) const {
    const Dimension& nearest = order.front();
    const int widest = product_.widest_load();
    const int width = nearest.axis != nullptr        ? nearest.axis->run
                      : nearest.extent >= 3 * widest ? widest
                                                     : std::gcd(nearest.extent, widest);
    tile.*nearest.stride = 1;
    int size = nearest.extent;
    for (std::size_t d = 1; d < order.size(); ++d) {
      if (order[d].extent == 1) continue;
      const int least = round_up(size, width);
      const int most = least + std::min(least / 4 + width, 128 / product_.bytes - 1);
      std::pair<int, int> best{INT32_MAX, 0};
      for (int stride = least; stride <= most; stride += width) {
        tile.*order[d].stride = stride;
        best = std::min(
            best,
            {passes(tile, std::span(order).first(d + 1), std::span(order).subspan(d + 1), width), stride});
      }
      tile.*order[d].stride = best.second;
      size = best.second * order[d].extent;
    }
    return round_up(size * product_.bytes, 16);
  }

 private:
  static int place(const Dimension& dimension, int thread) {
    if (dimension.axis == nullptr) return 0;
    return thread / dimension.axis->step % dimension.axis->lanes * dimension.axis->run;
  }

  // Through the banks, for a warp to read `width` elements each. Threads that need a stride that is still to
  // be chosen are left out.
  [[nodiscard]] int passes(const Tile& tile, std::span<const Dimension> known,
                           std::span<const Dimension> unknown, int width) const {
    const int together = std::min(32, 128 / (width * product_.bytes));
    int total = 0;
    for (int first = 0; first < 32; first += together) {
      std::array<int, 32> seen{};
      std::array<int, 32> in_bank{};
      int count = 0;
      for (int thread = first; thread < first + together; ++thread) {
        if (std::ranges::any_of(unknown, [&](const Dimension& d) { return place(d, thread) != 0; })) continue;
        int address = 0;
        for (const Dimension& d : known) address += place(d, thread) * (tile.*d.stride);
        if (std::count(seen.begin(), seen.begin() + count, address) > 0) continue;
        seen[count++] = address;
        ++in_bank[address / width % together];
      }
      total += std::ranges::max(in_bank);
    }
    return total;
  }

  const Product& product_;
};

// The lanes that share a pass through the banks have `unit` neighbours in each of several lines.
int pad_for_tensor_cores(Tile& tile, const Dimensions& order, int unit, int bytes) {
  int size = 1;
  for (const Dimension& dimension : order) {
    if (dimension.extent == 1) continue;
    tile.*dimension.stride = size == 1 ? 1 : odd_multiple(size, unit);
    size = tile.*dimension.stride * dimension.extent;
  }
  return round_up(size * bytes, 16);
}

void place_for_tensor_cores(ProductTiles& tiles) {
  const bool across_systems = tiles.columns.patch == 1;
  PlacedAxis& wide = across_systems ? tiles.systems : tiles.columns;
  wide.run = 2;
  wide.step = tiles.rows.lanes;
  (across_systems ? tiles.columns : tiles.systems).step = wide.step * wide.lanes;
}

// Neighbouring threads follow C's order, and each has runs along whatever is contiguous in some tile.
void place_for_threads(const std::array<Dimensions, 3>& orders, const Product& product) {
  for (const Dimensions& order : orders) {
    if (PlacedAxis* nearest = order.front().axis)
      nearest->run = std::gcd(nearest->patch, product.widest_load());
  }
  int step = 1;
  for (const Dimension& dimension : orders.back()) {
    dimension.axis->step = step;
    step *= dimension.axis->lanes;
  }
}

}  // namespace

ProductTiles plan_product_tiles(const Product& product, const Tiling& tiling) {
  ProductTiles tiles{.systems = {tiling.systems},
                     .rows = {tiling.rows},
                     .columns = {tiling.columns},
                     .a = {},
                     .b = {},
                     .c = {}};
  const Dimension systems = along(tiles.systems);
  const Dimension rows = along(tiles.rows);
  const Dimension columns = along(tiles.columns);
  const auto terms = [&](bool kept) { return Dimension{.extent = kept ? product.k : tiling.depth}; };
  const Dimensions of_a = in_order(product.a, product.op_a, systems, rows, terms(tiling.keeps_a));
  const Dimensions of_b = in_order(product.b, product.op_b, systems, terms(tiling.keeps_b), columns);
  const Dimensions of_c = in_order(product.c, Op::none, systems, rows, columns);

  if (tiling.tensor_cores) {
    place_for_tensor_cores(tiles);
  } else {
    place_for_threads({of_a, of_b, of_c}, product);
  }
  const auto pad = [&](Tile& tile, const Dimensions& order) {
    if (!tiling.tensor_cores) return Padder(product).pad(tile, order);
    const bool along_terms = order.front().axis == nullptr;
    const int unit = along_terms ? 4 : (&tile == &tiles.c ? 16 : 32) / product.bytes;
    return pad_for_tensor_cores(tile, order, unit, product.bytes);
  };

  // What is kept comes first. C has all the rest.
  const int a_bytes = pad(tiles.a, of_a);
  const int b_bytes = pad(tiles.b, of_b);
  const bool b_first = tiling.keeps_b && !tiling.keeps_a;
  tiles.a.offset = b_first ? b_bytes : 0;
  tiles.b.offset = b_first ? 0 : a_bytes;
  tiles.c.offset = (tiling.keeps_a ? a_bytes : 0) + (tiling.keeps_b ? b_bytes : 0);
  tiles.stage_bytes = a_bytes + b_bytes - tiles.c.offset;
  tiles.bytes = tiles.c.offset + std::max(tiling.stages * tiles.stage_bytes, pad(tiles.c, of_c));
  return tiles;
}

}  // namespace shoal::generator::product
