// C -= L U, where L is some rows of the factors' panel at k, C is the same rows of a strip, and U is the
// strip's own rows from k on. Nearly all of a block kernel's arithmetic is here.
//
// A warp keeps a tile of L in registers and passes it over the columns.
#pragma once

#include "base/fragments.cuh"
#include "block/strip.cuh"
#include "team/substitution.cuh"

namespace shoal::device {

struct Range {
  int first;
  int end;
};

// The last panel has no rows below it, so an update of those is known to have a Full one.
template <class K, bool Full>
SHOAL_DEVICE bool has_column(int k, int m) {
  return Full || in_panel<K>(k, m);
}

template <class Real>
SHOAL_DEVICE Real load_alone(const Real& entry) {
  return static_cast<const volatile Real&>(entry);
}
template <class Real>
SHOAL_DEVICE Complex<Real> load_alone(const Complex<Real>& entry) {
  return {load_alone(entry.re), load_alone(entry.im)};
}

// Entry m of a column of U. The compiler would widen a load to 16 bytes, over three floats or the end of a
// narrow last panel, and so take in an entry that is being written. Its value would not be used, but a race
// checker cannot know.
template <class K, bool Full, class T>
SHOAL_DEVICE T load_upper(const T* column, int m) {
  const bool ends_narrow_panel = !Full && m + 1 == K::n % K::panel_width;
  return sizeof(T) == 4 || (sizeof(T) == 8 && ends_narrow_panel) ? load_alone(column[m]) : column[m];
}

// Each lane has Slots rows, and all read the same entry of U.
template <class K, bool Full, int Slots, int Columns>
struct PlainTile {
  using T = typename K::Element;
  static constexpr int rows = Slots * warp_lanes;
  static constexpr int columns = Columns;

  template <class Factors>
  static SHOAL_DEVICE void apply(const Factors& factors, int k, Range down, T* column, int width) {
    if constexpr (Slots > 1) {
      if (down.end - down.first <= rows / 2) {
        return PlainTile<K, Full, Slots / 2, Columns>::apply(factors, k, down, column, width);
      }
    }
    const int i = down.first + Warp::lane();
    const auto inside = [&](int r) { return i + r * warp_lanes < down.end; };
    const auto own = factors.from(i, k);
    T l[Slots][K::panel_width];
    for_each_row([&](int r) {
      SHOAL_UNROLL
      for (int m = 0; m < K::panel_width; ++m) {
        const T entry = inside(r) && has_column<K, Full>(k, m) ? own.load(r * warp_lanes, m) : unset<T>();
        l[r][m] = has_column<K, Full>(k, m) ? entry : T{};
      }
    });
    const T* from = column + k;
    T* to = column + i;
    SHOAL_UNROLL_BY(1)
    for (; width >= Columns; width -= Columns, from += Columns * K::ld, to += Columns * K::ld) {
      pass<Columns>(l, inside, k, from, to);
    }
    SHOAL_UNROLL_BY(1)
    for (; Columns > 1 && width > 0; --width, from += K::ld, to += K::ld) pass<1>(l, inside, k, from, to);
  }

 private:
  template <int Count, class Inside>
  static SHOAL_DEVICE void pass(const T (&l)[Slots][K::panel_width], Inside inside, int k, const T* from,
                                T* to) {
    T c[Count][Slots];
    SHOAL_UNROLL
    for (int j = 0; j < Count; ++j) {
      for_each_row([&](int r) { c[j][r] = inside(r) ? to[j * K::ld + r * warp_lanes] : unset<T>(); });
      SHOAL_UNROLL
      for (int m = 0; m < K::panel_width; ++m) {
        const T u = has_column<K, Full>(k, m) ? load_upper<K, Full>(from + j * K::ld, m) : T{};
        for_each_row([&](int r) { c[j][r] = minus_product(c[j][r], l[r][m], u); });
      }
    }
    SHOAL_UNROLL
    for (int j = 0; j < Count; ++j) {
      for_each_row([&](int r) {
        if (inside(r)) to[j * K::ld + r * warp_lanes] = c[j][r];
      });
    }
  }

  template <class Visit>
  static SHOAL_DEVICE void for_each_row(Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) visit(r);
  }
};

// On the FP64 tensor cores, Halves times 8 columns at once. Any order of the rows and the columns serves if L
// and U follow it. In these C meets no bank conflict, and nor does U in a wide tile or L in a narrow one.
template <class K, bool Full, int Halves>
struct TensorTile {
  using T = typename K::Element;
  static constexpr int rows = 16;
  static constexpr int columns = 8 * Halves;
  static_assert(K::panel_width == 8);

  template <class Factors>
  static SHOAL_DEVICE void apply(const Factors& factors, int k, Range down, T* column, int width) {
    const int group = Warp::lane() / 4;
    const int member = Warp::lane() % 4;
    constexpr bool wide = Halves == 2;
    constexpr int next_row = wide ? 8 : 2;
    const int i = down.first + group % 4 * (wide ? 2 : 4) + group / 4;
    const int u_column = wide ? group % 4 * 4 + group / 4 : group / 2 + group % 2 * 4;
    const int c_column = wide ? member % 2 * 8 + member / 2 : member;
    const bool inside[] = {i < down.end, i + next_row < down.end};
    const bool deep[] = {has_column<K, Full>(k, member), has_column<K, Full>(k, member + 4)};

    const auto own = factors.from(i, k + member);
    T l[4];
    SHOAL_UNROLL
    for (int e = 0; e < 4; ++e) {
      const T entry = inside[e % 2] && deep[e / 2] ? own.load(e % 2 * next_row, e / 2 * 4) : unset<T>();
      l[e] = deep[e / 2] ? entry : T{};
    }
    const T* from = column + u_column * K::ld + k + member;
    T* to = column + c_column * K::ld + i;
    SHOAL_UNROLL_BY(1)
    for (; width > 0; width -= columns, from += columns * K::ld, to += columns * K::ld) {
      T u[Halves][2];
      T c[Halves][4];
      const auto for_each_entry = [&](auto visit) {
        SHOAL_UNROLL
        for (int e = 0; e < 4 * Halves; ++e) {
          const int j = e / 4 * 2 + e % 2 * 4;
          visit(inside[e % 4 / 2] && j + c_column < width, c[e / 4][e % 4], j * K::ld + e % 4 / 2 * next_row);
        }
      };
      SHOAL_UNROLL
      for (int e = 0; e < 2 * Halves; ++e) {
        const T entry =
            deep[e % 2] && e / 2 * 2 + u_column < width ? from[e / 2 * 2 * K::ld + e % 2 * 4] : unset<T>();
        u[e / 2][e % 2] = deep[e % 2] ? entry : T{};
      }
      for_each_entry([&](bool exists, T& entry, int place) { entry = exists ? to[place] : unset<T>(); });
      SHOAL_UNROLL
      for (int half = 0; half < Halves; ++half) minus_product(c[half], l, u[half]);
      for_each_entry([&](bool exists, const T& entry, int place) {
        if (exists) to[place] = entry;
      });
    }
  }
};

// The warps from FirstWarp on take equal runs of the tiles, row after row.
template <class Tile, int FirstWarp, class K, int Most, class Factors>
SHOAL_DEVICE void update_by_tiles(const Block<K>& block, const Factors& factors, int k, Range down,
                                  const Strip<K, Most>& strip) {
  if (strip.width() <= 0 || down.first >= down.end) return;
  constexpr unsigned workers = Block<K>::warps - FirstWarp;
  const unsigned across = Most <= Tile::columns ? 1 : (strip.width() + Tile::columns - 1U) / Tile::columns;
  const unsigned tiles = (down.end - down.first + Tile::rows - 1U) / Tile::rows * across;
  const unsigned worker = workers == 1 ? 0 : block.warp - FirstWarp;
  const unsigned end = tiles * (worker + 1) / workers;
  unsigned tile = tiles * worker / workers;
  SHOAL_UNROLL_BY(1)
  for (unsigned row = tile / across; tile < end; tile = ++row * across) {
    const int first = static_cast<int>(tile - row * across) * Tile::columns;
    const int width = smaller(strip.width() - first, static_cast<int>(end - tile) * Tile::columns);
    Tile::apply(factors, k, {down.first + static_cast<int>(row) * Tile::rows, down.end},
                strip.column(strip.first + first), width);
  }
}

template <class K, bool Full, int Most, int Slots, bool Tensor = (K::tensor_cores && Most >= 8)>
struct TileChoice {
  static constexpr int columns = sizeof(typename K::Element) == 4 ? 4 : 2;
  using Tile = PlainTile<K, Full, Slots, (Most < columns ? Most : columns)>;
};
template <class K, bool Full, int Most, int Slots>
struct TileChoice<K, Full, Most, Slots, true> {
  using Tile = TensorTile<K, Full, (Most <= 8 || sizeof(typename K::Element) > 8 ? 1 : 2)>;
};

// For a strip of at most Most columns. Slots matters only without the tensor cores.
template <class K, bool Full, int Most, int Slots>
using TileFor = typename TileChoice<K, Full, Most, Slots>::Tile;

// The rows below the panel's diagonal block, or those above it.
template <Triangle Which, int FirstWarp = 0, class K, int Most, class Factors>
SHOAL_DEVICE void update(const Block<K>& block, const Factors& factors, int k, const Strip<K, Most>& strip) {
  constexpr bool lower = Which == Triangle::lower;
  // More rows a lane share each read of U, as far as registers allow.
  constexpr int slots = Most <= K::panel_width || K::n <= warp_lanes ? 1 : 2;
  update_by_tiles<TileFor<K, lower, Most, slots>, FirstWarp>(
      block, factors, k, lower ? Range{k + K::panel_width, K::n} : Range{0, k}, strip);
}

}  // namespace shoal::device
