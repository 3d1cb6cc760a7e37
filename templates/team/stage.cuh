// A whole block copies its systems' part of an operand to or from a tile, in the order of global memory so
// that the accesses coalesce. A complex entry goes as two words, as nothing aligns it to its whole size.
#pragma once

#include "base/scalar.cuh"
#include "operands/layout.cuh"
#include "operands/tile.cuh"
#include "team/share.cuh"

namespace shoal::device {

// Some consecutive columns of an operand.
struct Panel {
  Index first;
  int width;
};

template <class K, class P, class T, int Height, int Width, bool Sliding, Way Which>
class Stage {
  using Memory = Global<T, P, Height>;
  using Tile = typename P::Tile;
  using Word = RealOf<T>;
  static constexpr unsigned parts = Parts<T>::count;
  static constexpr int copiers = K::threads / parts;
  static constexpr int systems = Share<K>::systems;
  static constexpr int entries = Height * Width;

  // In the tile, as in memory, a system is runs of entries with padding after each.
  static constexpr int run = Memory::columns_adjacent ? Width : Height;
  static constexpr int pitch = Memory::columns_adjacent ? Tile::column : Tile::row;
  static constexpr int run_padding = (Memory::columns_adjacent ? Tile::row : Tile::column) - run * pitch;

 public:
  static SHOAL_DEVICE void copy(const Share<K>& share, const Memory& memory, Panel panel) {
    const bool full = share.full();
    // Most kernels for a tiny order have instructions to spare, and an unrolled copy only slows their
    // compilation.
    constexpr bool unroll = K::m > 4 || K::iterates;
    if constexpr (unroll && !Sliding && Memory::template may_be_dense<Width>) {
      if (full && memory.dense(Width)) {
        if constexpr (P::part == Part::whole) {
          return copy_dense(memory.system(share.first));
        } else {
          return copy_triangles(memory.system(share.first));
        }
      }
    } else if constexpr (unroll) {
      if (full) return copy_by_systems<systems>(share, memory, panel);
    }
    copy_by_systems<0>(share, memory, panel);
  }

 private:
  // The remainder tells the compiler the range, from which it works out many of the divisions below.
  static SHOAL_DEVICE unsigned copier_index() {
    return static_cast<unsigned>(thread_index()) % K::threads / parts;
  }

  // Entry e of a system, in the order of memory.
  static SHOAL_DEVICE bool wanted(unsigned e) {
    return Memory::columns_adjacent ? is_read<P>(e / run, e % run) : is_read<P>(e % run, e / run);
  }

  static SHOAL_DEVICE void copy_entry(T* near, T* far) {
    const unsigned part = static_cast<unsigned>(thread_index()) % parts;
    if constexpr (Which == Way::in) {
      copy_async(reinterpret_cast<Word*>(near) + part, reinterpret_cast<Word*>(far) + part);
    } else {
      reinterpret_cast<Word*>(far)[part] = reinterpret_cast<Word*>(near)[part];
    }
  }

  // The block's systems are one stretch of memory, which every warp reads in whole lines.
  static SHOAL_DEVICE void copy_dense(T* far) {
    constexpr int system_padding = Tile::system - entries - entries / run * run_padding;
    const unsigned copier = copier_index();
    T* const near = tile_entry<Tile, T>(0, 0, 0) + copier;
    far += copier;
    SHOAL_UNROLL
    for (int step = 0; step < systems * entries; step += copiers) {
      const unsigned e = step + copier;
      if (step + copiers > systems * entries && e >= systems * entries) break;
      copy_entry(near + (e / run * run_padding + e / entries * system_padding) + step, far + step);
    }
  }

  // The same for one triangle of each system. Its longest run and its shortest, and so on inwards, make the
  // rows of a rectangle, in which a thread finds an entry that it then copies of every system.
  static SHOAL_DEVICE void copy_triangles(T* far) {
    constexpr bool strict = P::part == Part::strictly_lower || P::part == Part::strictly_upper;
    constexpr bool runs_shorten =
        (P::part == Part::lower || P::part == Part::strictly_lower) != Memory::columns_adjacent;
    constexpr unsigned longest = strict ? run - 1 : run;
    constexpr unsigned count = longest * (longest + 1) / 2;
    constexpr unsigned across = count < copiers ? count : copiers;
    constexpr int down = copiers / across;
    const int first_system = static_cast<int>(copier_index() / across);
    if (first_system >= down) return;
    SHOAL_UNROLL_BY(systems < 8 * down ? 4 : 1)
    for (unsigned e = copier_index() % across; e < count; e += across) {
      const unsigned row = e / (longest + 1);
      const bool in_longer = e % (longest + 1) < longest - row;
      const unsigned rank = in_longer ? row : longest - 1 - row;
      const unsigned step = e % (longest + 1) - (in_longer ? 0 : longest - row);
      const unsigned line = runs_shorten ? rank : run - 1 - rank;
      const unsigned place = runs_shorten ? run - longest + rank + step : step;
      T* const near =
          tile_entry<Tile, T>(first_system, 0, 0) + line * (run * pitch + run_padding) + place * pitch;
      T* const from = far + first_system * entries + line * run + place;
      SHOAL_UNROLL
      for (int k = 0; k < systems; k += down) {
        if (k + down > systems && first_system + k >= systems) break;
        copy_entry(near + k * Tile::system, from + k * entries);
      }
    }
  }

  // The threads form a rectangle of systems by entries that steps over the tile, so that only its corner
  // costs a division. A Count of 0 stands for the block's own, and makes a loop of the steps.
  template <int Count>
  static SHOAL_DEVICE void copy_by_systems(const Share<K>& share, const Memory& memory, Panel panel) {
    constexpr int across = Memory::systems_adjacent ? (systems < copiers ? copiers / systems : 1)
                                                    : (entries < copiers ? entries : copiers);
    constexpr int down = copiers / across;
    const unsigned copier = copier_index();
    if (across * down < copiers && copier >= across * down) return;
    const unsigned first_entry = Memory::systems_adjacent ? copier / down : copier % across;
    const int first_system = static_cast<int>(Memory::systems_adjacent ? copier % down : copier / across);

    const int count = Count == 0 ? share.count - first_system : Count;
    SHOAL_UNROLL_BY(Count == 0 ? 1 : (Count + down - 1) / down)
    for (int k = 0; k < count; k += down) {
      if (Count != 0 && k + down > Count && first_system + k >= Count) break;
      // The user's consume() may have changed the mask since the first panel.
      constexpr bool asks_mask = Count == 0 && (Which == Way::out || !K::consumes);
      if (asks_mask && !share.wants(first_system + k)) continue;
      T* const near = tile_entry<Tile, T>(first_system, 0, 0) + first_entry * pitch + k * Tile::system;
      T* const far = memory.system(share.first + first_system + k) + memory.offset(0, panel.first);
      SHOAL_UNROLL_BY(Count == 0 ? 1 : (entries + across - 1) / across)
      for (int step = 0; step < entries; step += across) {
        const unsigned e = step + first_entry;
        if (step + across > entries && e >= entries) break;
        if (Sliding && static_cast<int>(Memory::columns_adjacent ? e % Width : e / Height) >= panel.width)
          continue;
        if (!wanted(e)) continue;
        copy_entry(near + e / run * run_padding + step * pitch,
                   far + memory.template offset_in_order<Width>(first_entry, step));
      }
    }
  }
};

}  // namespace shoal::device
