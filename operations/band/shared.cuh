// For a batch that shares its matrix. A block factors that once, or loads its factors, and then takes turns
// of K::systems sides through a tile, so that each entry of b and x moves once. All of its threads copy, and
// one for each side substitutes.
#pragma once

#include "band/substitution.cuh"

namespace shoal::device {

template <class K>
class SharedMatrix {
  using T = typename K::Element;
  static constexpr int diagonal = K::kl + K::ku;
  // The threads that copy one side. They are apart where neighbouring sides are adjacent in memory.
  static constexpr int copiers = K::across ? K::threads / K::systems : K::copiers;

 public:
  SHOAL_DEVICE explicit SharedMatrix(const Arguments& arguments)
      : arguments_(arguments), order_{length_of<K>(arguments)} {}

  SHOAL_DEVICE void run() const {
    const Index first = static_cast<Index>(block_index()) * K::systems;
    const Index count = OneSide<K>::count(arguments_);
    load();
    copy<Way::in>(first, 0);
    prepare();
    SHOAL_UNROLL_BY(1)
    for (Index start = first; start < count;) {
      await_copies();
      Block<K>::barrier();
      const int info = block_.template region<typename K::Info, int>();
      const Index next = start + static_cast<Index>(block_count()) * K::systems;
      if (K::prefetches && block_.thread >= K::threads - warp_lanes && next + K::systems <= count)
        prefetch(next);
      if (block_.thread < K::systems) solve(start + block_.thread, info);
      Block<K>::barrier();
      copy<Way::out>(start, info);
      start = next;
      // A thread fills just those entries that it has emptied.
      copy<Way::in>(start, 0);
    }
  }

 private:
  SHOAL_DEVICE OnChip<T> tile() const {
    return {block_.template region<typename K::Tile, T[K::systems * K::tile_ld]>(), K::tile_ld};
  }
  SHOAL_DEVICE OnChip<T> factors() const {
    return {block_.template region<typename K::FactorTile, T[K::capacity * factor_rows<K>]>(),
            factor_rows<K>};
  }
  SHOAL_DEVICE OnChip<int> pivots() const {
    return {block_.template region<typename K::PivotTile, int[K::capacity]>(), 0};
  }

  SHOAL_DEVICE auto& scales() const {
    return block_.template region<typename K::Scales, unsigned[K::capacity]>();
  }

  // The matrix goes where its factors will be.
  SHOAL_DEVICE void load() const {
    SHOAL_UNROLL_BY(1)
    for (int k = block_.thread; k < order_.n; k += K::threads) {
      if constexpr (K::factors) {
        T row[diagonal + 1];
        typename K::Matrix(arguments_, 0).row(k, 0, row);
        SHOAL_UNROLL
        for (int s = 0; s <= diagonal; ++s) {
          const int j = k - K::kl + s;
          factors().store(j >= 0 && j < order_.n, diagonal + K::kl - s, j, row[s]);
        }
      } else {
        const View<K, typename K::A> given(arguments_, 0, factor_rows<K>, order_.n);
        pivots()(k) = View<K, typename K::Pivots, int>(arguments_, 0, order_.n)(k);
        SHOAL_UNROLL_BY(4)
        for (int r = 0; r < factor_rows<K>; ++r)
          factors()(r, k) = given.load(k + r >= diagonal && k + r < diagonal + order_.n, r, k);
      }
    }
  }

  // Each column of U is left divided by its Pivot, whose reciprocal takes the diagonal's place.
  SHOAL_DEVICE void prepare() const {
    Block<K>::barrier();
    if (block_.thread == 0) {
      int& info = block_.template region<typename K::Info, int>();
      info = 0;
      if constexpr (K::factors)
        info = factor_band<K>(Banded<K, OnChip<T>, K::kl>(order_, factors()), factors(), pivots(), true);
    }
    Block<K>::barrier();
    SHOAL_UNROLL_BY(1)
    for (int k = block_.thread; k < order_.n; k += K::threads) {
      const Pivot<T> pivot(factors()(diagonal, k));
      SHOAL_UNROLL_BY(1)
      for (int r = 0; r < diagonal; ++r) factors()(r, k) = pivot.quotient(factors()(r, k));
      factors()(diagonal, k) = pivot.reciprocal();
      scales()[k] = high_word(pivot.scale());
    }
  }

  SHOAL_DEVICE void solve(Index side, int info) const {
    const OneSide<K> own(arguments_, side);
    if (!own.system.wanted) return;
    const OnChip<T> column{&tile()(0, block_.thread), 0};
    const Substitution substitution(order_, factors(), pivots(), column, 0);
    substitution.down(column);
    substitution.up(
        [this](T y, int k, T reciprocal) { return y * Format<RealOf<T>>::from(scales()[k]) * reciprocal; });
    if (K::factors && own.column == 0) report(arguments_, own.system.k, info);
  }

  // Blocks keep in step, so memory would be idle while they all substitute. One warp does this for a whole
  // turn.
  SHOAL_DEVICE void prefetch(Index start) const {
    const auto address = [&](int side, int i) {
      const OneSide<K> own(arguments_, start + side);
      return &own.sides.b(i, own.column);
    };
    const int runs = K::across ? order_.n : K::systems;
    const int length = K::across ? K::systems : order_.n;
    SHOAL_UNROLL_BY(1)
    for (int run = block_.lane; run < runs; run += warp_lanes) {
      const T* const first = K::across ? address(0, run) : address(run, 0);
      const T* const last = K::across ? address(length - 1, run) : address(run, length - 1);
      if (first + (length - 1) == last) prefetch_bytes(first, length * sizeof(T));
    }
  }

  template <Way Towards>
  SHOAL_DEVICE void copy(Index start, int info) const {
    const int top = K::across ? block_.thread / K::systems : block_.thread % copiers;
    SHOAL_UNROLL_BY(1)
    for (int c = K::across ? block_.thread % K::systems : block_.thread / copiers; c < K::systems;
         c += K::threads / copiers) {
      const OneSide<K> own(arguments_, start + c);
      if (!own.system.wanted || !own.sides.writes(info)) continue;
      SHOAL_UNROLL_BY(4)
      for (int i = top; i < order_.n; i += copiers) {
        if constexpr (Towards == Way::in) {
          fetch_entry(tile()(i, c), own.sides.b(i, own.column));
        } else {
          own.sides.x(i, own.column) = Sides<K>::shown(tile()(i, c), info);
        }
      }
    }
  }

  const Arguments& arguments_;
  Ordering<K> order_;
  Block<K> block_;
};

template <class K>
SHOAL_DEVICE void band_shared(const Arguments& arguments) {
  SharedMatrix<K>(arguments).run();
}

}  // namespace shoal::device
