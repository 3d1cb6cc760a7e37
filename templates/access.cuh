// A team's view of its system's part of one operand, Rows x Columns at a time, in any layout.
//
//   fetch, Block::await, load ...      store ..., Block::barrier, flush
//
// A staged operand is copied by the whole block, in the order of global memory so that the accesses
// coalesce, to or from a tile of shared memory. Entry (i, j) of the block's system k is the tile's element
// k * P::tile_system + i * P::tile_row + j * P::tile_column, padded by the generator against bank conflicts.
// Any other operand is read and written in place, and fetch and flush do nothing.
#pragma once

#include "block.cuh"
#include "layout.cuh"
#include "scalar.cuh"

namespace shoal::device {

// Some consecutive columns of an operand.
struct Panel {
  Index first;
  int width;
};

template <class K, class P, class T, int Rows, int Columns>
class Access {
  using Memory = Global<T, P, Rows>;
  using Word = RealOf<T>;
  static constexpr int parts = Parts<T>::count;
  static constexpr int systems = Block<K>::systems;

 public:
  static constexpr bool staged = P::staged;

  SHOAL_DEVICE Access(const Block<K>& block, const Operand& operand, int nrhs = 0)
      : block_(block), memory_(operand, nrhs) {}

  // Moves the view along the columns. The j of load and store counts from the panel's first.
  SHOAL_DEVICE void move_to(Panel panel) { panel_ = panel; }

  SHOAL_DEVICE void fetch() const {
    if constexpr (staged) for_each_word([](Word* near, Word* far) { copy_async(near, far); });
  }

  SHOAL_DEVICE T load(int i, int j) const { return j < panel_.width ? entry(i, j) : T{}; }

  SHOAL_DEVICE void store(int i, int j, T value) const {
    if (j < panel_.width && (staged || block_.live())) entry(i, j) = value;
  }

  SHOAL_DEVICE void flush() const {
    if constexpr (staged) for_each_word([](Word* near, Word* far) { *far = *near; });
  }

  // Where the team's system starts in global memory.
  SHOAL_DEVICE T* address() const {
    return memory_.system(block_.first + smaller(block_.team, block_.count - 1));
  }

 private:
  SHOAL_DEVICE T& entry(int i, int j) const {
    if constexpr (staged) {
      return *tile(block_.team, i, j);
    } else {
      return address()[memory_.offset(i, panel_.first + j)];
    }
  }

  static SHOAL_DEVICE T* tile(int k, int i, int j) {
    return reinterpret_cast<T*>(shared_memory() + P::tile_offset) +
           (k * P::tile_system + i * P::tile_row + j * P::tile_column);
  }

  // Calls visit(in the tile, in global memory) for this thread's share of the block's words. A complex
  // entry is two words, as nothing promises that it is aligned to its whole size. The threads form a
  // rectangle of systems by words that steps over the tile, so that only its corner costs a division.
  template <class Visit>
  SHOAL_DEVICE void for_each_word(Visit visit) const {
    constexpr int entries = Rows * Columns;
    constexpr int teams = K::threads / parts;
    constexpr int across = Memory::systems_adjacent ? (systems < teams ? teams / systems : 1)
                                                    : (entries < teams ? entries : teams);
    constexpr int down = teams / across;
    const unsigned part = static_cast<unsigned>(thread_index()) % parts;
    const unsigned copier = static_cast<unsigned>(thread_index()) / parts;
    if (across * down < teams && copier >= across * down) return;
    const unsigned first_entry = Memory::systems_adjacent ? copier / down : copier % across;
    const int first_system = static_cast<int>(Memory::systems_adjacent ? copier % down : copier / across);

    constexpr int steps = (entries + across - 1) / across;
    constexpr int passes = (systems + down - 1) / down;
    constexpr int run = Memory::columns_adjacent ? Columns : Rows;
    constexpr int tile_step = Memory::columns_adjacent ? P::tile_column : P::tile_row;
    constexpr int tile_padding = (Memory::columns_adjacent ? P::tile_row : P::tile_column) - run * tile_step;

    const auto copy_system = [&](int k) {
      T* const far = memory_.system(block_.first + first_system + k) + memory_.offset(0, panel_.first);
      SHOAL_UNROLL
      for (int step = 0; step < steps; ++step) {
        const unsigned e = step * across + first_entry;
        const int j = static_cast<int>(Memory::columns_adjacent ? e % Columns : e / Rows);
        if (((step + 1) * across > entries && e >= entries) || (panel_.width < Columns && j >= panel_.width))
          continue;
        T* const near = tile(first_system + k, 0, 0) + (e * tile_step + e / run * tile_padding);
        visit(reinterpret_cast<Word*>(near) + part,
              reinterpret_cast<Word*>(far + memory_.template offset_in_order<Columns>(e)) + part);
      }
    };
    // Only the batch's last block has to ask where it ends.
    if (block_.count == systems) {
      SHOAL_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        if ((pass + 1) * down <= systems || first_system + pass * down < systems) copy_system(pass * down);
      }
    } else {
      SHOAL_UNROLL_BY(1)
      for (int k = 0; first_system + k < block_.count; k += down) copy_system(k);
    }
  }

  Block<K> block_;
  Memory memory_;
  Panel panel_{0, Columns};
};

template <class K>
using MatrixAccess = Access<K, typename K::A, typename K::Element, K::n, K::n>;
template <class K>
using PivotAccess = Access<K, typename K::Pivots, int, K::n, 1>;

}  // namespace shoal::device
