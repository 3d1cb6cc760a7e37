// A team's view of its system's part of one operand, Height x Width entries at a time, in any layout.
//
//   fetch, Share::await, load ...      store ..., Share::barrier, flush
//
// A staged operand passes through the tile P::Tile. Any other is read and written in place, and fetch and
// flush do nothing. Only a Sliding view moves along the columns, and may hang over the last.
#pragma once

#include "team/stage.cuh"

namespace shoal::device {

template <class K, class P, class T, int Height, int Width, bool Sliding = false>
class Access {
  using Memory = Global<T, P, Height>;

 public:
  static constexpr bool staged = P::staged;

  SHOAL_DEVICE Access(const Share<K>& share, const Operand& operand, int nrhs = 0)
      : share_(share), memory_(operand, nrhs) {}

  // The j of load and store counts from the panel's first column.
  SHOAL_DEVICE void move_to(Panel panel) { panel_ = panel; }

  SHOAL_DEVICE void fetch() const { copy<Way::in>(); }

  // What a tile holds of the entries that are not read is arbitrary. A system that the mask skips is the
  // identity, which takes its warp down no rare path.
  SHOAL_DEVICE T load(int i, int j) const {
    if (K::masked && !share_.live()) return i == j ? one<T>() : T{};
    return covers(j) && (P::staged || is_read<P>(i, j)) ? entry(i, j) : T{};
  }

  // A team with no system has a place in a tile, but none in global memory.
  SHOAL_DEVICE bool takes_stores() const { return P::staged || share_.live(); }

  SHOAL_DEVICE void store(int i, int j, T value) const {
    if (covers(j)) entry(i, j) = value;
  }

  SHOAL_DEVICE void flush() const { copy<Way::out>(); }

  // Where the team's system starts in global memory.
  SHOAL_DEVICE T* address() const { return memory_.system(share_.own_system()); }

 private:
  template <Way Which>
  SHOAL_DEVICE void copy() const {
    if constexpr (P::staged) Stage<K, P, T, Height, Width, Sliding, Which>::copy(share_, memory_, panel_);
  }

  SHOAL_DEVICE bool covers(int j) const { return !Sliding || j < panel_.width; }

  SHOAL_DEVICE T& entry(int i, int j) const {
    if constexpr (P::staged) {
      return *tile_entry<typename P::Tile, T>(share_.team, i, j);
    } else {
      return (address() + memory_.offset(i, panel_.first))[memory_.offset(0, j)];
    }
  }

  Share<K> share_;
  Memory memory_;
  Panel panel_{0, Width};
};

template <class K>
using MatrixAccess = Access<K, typename K::A, typename K::Element, K::m, K::n>;

struct NoPivots {
  SHOAL_DEVICE void fetch() const {}
  SHOAL_DEVICE void flush() const {}
};

template <class K>
SHOAL_DEVICE auto pivot_access(const Share<K>& share, const Arguments& arguments) {
  if constexpr (K::pivoting) {
    return Access<K, typename K::Pivots, int, K::n, 1>(share, arguments.operands[K::At::pivots]);
  } else {
    return NoPivots{};
  }
}

}  // namespace shoal::device
