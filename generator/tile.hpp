#pragma once

namespace shoal::generator {

/// Where an operand's copy lies in shared memory.
struct Tile {
  int offset = 0;  // in bytes; the strides are in elements
  int system = 0;
  int row = 0;
  int column = 0;
};

}  // namespace shoal::generator
