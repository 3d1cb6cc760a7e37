// Product kernels: the choice of their tiles.
#pragma once

#include <vector>

#include "product/sizes.hpp"
#include "rounding.hpp"
#include "target.hpp"

namespace shoal::generator::product {

/// One of the three indices of a tile of C.
struct Axis {
  int lanes = 1;  // the threads along it
  int patch = 1;  // the places along it that each of them has

  [[nodiscard]] int tile() const { return lanes * patch; }
};

struct Tiling {
  Axis systems;
  Axis rows;
  Axis columns;
  int depth = 0;         // the terms of the sums that are on chip at once
  bool keeps_a = false;  // a shared operand stays on chip, with all of its terms
  bool keeps_b = false;
  int stages = 1;          // copies of the other tiles, which take turns
  bool spares_l1 = false;  // it leaves the L1 cache some of what shared memory could take
  bool tensor_cores = false;
  int blocks = 0;          // that a multiprocessor's registers must hold
  int steps_per_loop = 1;  // of a sum, which share their instructions

  [[nodiscard]] int workers() const { return systems.lanes * rows.lanes * columns.lanes; }
  [[nodiscard]] int threads() const { return round_up(workers(), 32); }
};

Tiling choose_tiling(const Product& product, const Target& target);

/// May repeat one.
std::vector<Tiling> tiling_candidates(const Product& product, const Target& target);

}  // namespace shoal::generator::product
