// A whole block copies a box of an operand, some rows and columns of some systems, to or from its tile.
//
// The threads form a smaller box, laid along the order of memory so that the accesses coalesce, which steps
// over the large one. Only a thread's first entry costs a division.
#pragma once

#include "operands/layout.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

struct Corner {
  Index system;
  int row;
  int column;
};

struct Extent {
  int systems;
  int rows;
  int columns;
};

// The fewest of `most` threads that take `count` entries in the fewest steps.
SHOAL_CONSTEXPR int evened(int count, int most) { return (count - 1) / ((count - 1) / most + 1) + 1; }

// Of an operand P with Height rows. The box is at most Systems x Rows x Columns. With K::padded each system
// has an order of its own, past which its tile gets zeros and its memory is left alone.
template <class K, class P, int Height, int Systems, int Rows, int Columns>
class TileCopy {
  using T = typename K::Element;
  using Memory = Global<T, P, Height>;
  static constexpr bool by_systems = Memory::systems_adjacent;
  static constexpr bool by_columns = Memory::columns_adjacent;

  // The threads along each axis, from that whose neighbours are nearest in memory.
  static constexpr int near = evened(by_systems ? Systems : by_columns ? Columns : Rows, K::threads);
  static constexpr int middle = evened(by_systems || by_columns ? Rows : Columns, K::threads / near);
  static constexpr int far = evened(by_systems ? Columns : Systems, K::threads / near / middle);

  static SHOAL_DEVICE Extent by_axis(int in_near, int in_middle, int in_far) {
    if constexpr (by_systems) return {in_near, in_middle, in_far};
    return by_columns ? Extent{in_far, in_middle, in_near} : Extent{in_far, in_near, in_middle};
  }

 public:
  // The tile lies `shift` elements after its place in the plan.
  template <Way Which>
  static SHOAL_DEVICE void copy(const Operand& operand, const Index* orders, Corner corner, Extent extent,
                                int shift) {
    const unsigned thread = thread_index();
    if (near * middle * far < K::threads && thread >= near * middle * far) return;
    const Extent own = by_axis(thread % near, thread / near % middle, thread / (near * middle) % far);
    const Memory memory(operand, 0);
    const Index start = memory.offset(corner.row + own.rows, corner.column + own.columns);
    T* const in_tile = tile_entry<typename P::Tile, T>(own.systems, own.rows, own.columns) + shift;
    const Extent left{extent.systems - own.systems, extent.rows - own.rows, extent.columns - own.columns};
    if (left.rows <= 0 || left.columns <= 0) return;
    const Index first = corner.system + own.systems;
    constexpr int down = by_systems ? near : far;

    if constexpr (K::padded) {
      SHOAL_UNROLL_BY(1)
      for (int k = 0; k < left.systems; k += down) {
        const auto order = static_cast<int>(orders[first + k]);
        const int row = corner.row + own.rows;
        const int column = corner.column + own.columns;
        const Memory of_order(operand, order);
        copy_system<Which>(of_order, in_tile + k * P::Tile::system,
                           of_order.system(first + k) + of_order.offset(row, column), left,
                           {1, order - row, order - column});
      }
    } else if (down < Systems && extent.systems == Systems) {
      // Only a batch's last box may lack systems, and the others are spared a test for each.
      T* in_memory = memory.system(first) + start;
      SHOAL_UNROLL_BY(32)
      for (int k = 0; k < Systems; k += down) {
        if (k + down > Systems && own.systems + k >= Systems) break;
        if (k > 0)
          in_memory = P::layout == Layout::pointers || P::listed ? memory.system(first + k) + start
                                                                 : in_memory + memory.system_step() * down;
        copy_system<Which>(memory, in_tile + k * P::Tile::system, in_memory, left);
      }
    } else {
      SHOAL_UNROLL_BY(1)
      for (int k = 0; k < left.systems; k += down) {
        copy_system<Which>(memory, in_tile + k * P::Tile::system, memory.system(first + k) + start, left);
        if (down >= Systems) break;
      }
    }
  }

 private:
  template <Way Which>
  static SHOAL_DEVICE void copy_system(const Memory& memory, T* in_tile, T* in_memory, Extent left,
                                       Extent stored = {}) {
    const Extent step = by_axis(near, middle, far);
    SHOAL_UNROLL_BY(64)
    for (int j = 0; j < Columns; j += step.columns) {
      SHOAL_UNROLL_BY(64)
      for (int i = 0; i < Rows; i += step.rows) {
        if ((i > 0 && i >= left.rows) || (j > 0 && j >= left.columns)) continue;
        T& tile = in_tile[i * P::Tile::row + j * P::Tile::column];
        if (K::padded && (i >= stored.rows || j >= stored.columns)) {
          if constexpr (Which == Way::in) tile = T{};
        } else if constexpr (Which == Way::in) {
          fetch_entry(tile, in_memory[memory.offset(i, j)]);
        } else {
          in_memory[memory.offset(i, j)] = tile;
        }
      }
    }
  }
};

}  // namespace shoal::device
