// Takes the products of finished panels from later ones: C -= L M', where M is the rows of L that face C's
// columns. C stays in a warp's registers while all of those panels pass by, and so is read and written once.
#pragma once

#include "base/fragments.cuh"
#include "cholesky/trapezoid.cuh"

namespace shoal::device {

// Any carried right-hand sides are further rows.
template <class K>
constexpr int all_rows = K::n + K::carried;

// Eight columns of 16 rows on the tensor cores. Lane 4 g + t has rows g and g + 8 of columns t and t + 4,
// both of C and of L. So M's rows must come in the order in which the tensor cores number those columns.
template <class K>
struct TensorRows {
  using T = typename K::Element;
  static constexpr int rows = 16;
  static constexpr int entries = 4;

  static SHOAL_DEVICE int row(int e) { return Warp::lane() / 4 + e / 2 * 8; }
  static SHOAL_DEVICE int column(int e) { return Warp::lane() % 4 + e % 2 * 4; }

  template <int Tiles, class Panel>
  static SHOAL_DEVICE void subtract(T (&c)[Tiles][4], const T (&l)[Tiles][4], const Panel& panel, int k) {
    const int g = Warp::lane() / 4;
    const int i = smaller(k + g / 2 + g % 2 * 4, K::n - 1);
    const T m[] = {conjugate(panel.entry(i, column(0))), conjugate(panel.entry(i, column(1)))};
    SHOAL_UNROLL
    for (int r = 0; r < Tiles; ++r) minus_product(c[r], {l[r][0], l[r][2], l[r][1], l[r][3]}, m);
  }
};

// Each lane has a row, and all read the same entries of M.
template <class K>
struct PlainRows {
  using T = typename K::Element;
  static constexpr int rows = warp_lanes;
  static constexpr int entries = 8;

  static SHOAL_DEVICE int row(int /*e*/) { return Warp::lane(); }
  static SHOAL_DEVICE int column(int e) { return e; }

  template <int Tiles, class Panel>
  static SHOAL_DEVICE void subtract(T (&c)[Tiles][8], const T (&l)[Tiles][8], const Panel& panel, int k) {
    SHOAL_UNROLL
    for (int j = 0; j < 8; ++j) {
      T m[8];
      load_corner(panel, k, j, 0, m);
      SHOAL_UNROLL
      for (int e = 0; e < 8 * Tiles; ++e)
        c[e / 8][e % 8] = minus_product(c[e / 8][e % 8], l[e / 8][j], conjugate(m[e % 8]));
    }
  }

  // Of column j, the rows k + first to k + 7, in pieces of 16 bytes. A piece that is past the last row
  // repeats the first.
  template <class Panel>
  static SHOAL_DEVICE void load_corner(const Panel& panel, int k, int j, int first, T (&to)[8]) {
    constexpr int wide = 16 / sizeof(T);
    SHOAL_UNROLL
    for (int i = first / wide * wide; i < 8; i += wide) {
      const bool exists = K::n % 8 == 0 || i < K::n % 8 || k + 8 <= K::n;
      const auto piece = *reinterpret_cast<const Pack<T, wide>*>(&panel.entry(exists ? k + i : k, j));
      SHOAL_UNROLL
      for (int e = 0; e < wide; ++e) to[i + e] = piece.at[e];
    }
  }
};

// Of the Panels from column k on, Tiles times Rows::rows from `top` down, by the columns from `first` up to
// k.
template <class Rows, int Panels, int Tiles, class K>
SHOAL_DEVICE void update_rows(const Trapezoid<K>& l, int first, int k, int top) {
  using T = typename K::Element;
  using Entry = Pack<T, 1>;
  // Calls visit(entry, r, e, exists). The last row stands in for one that does not exist.
  const auto for_each_entry = [&](int column, auto visit) {
    const auto panel = l.panel(column);
    SHOAL_UNROLL
    for (int each = 0; each < Tiles * Rows::entries; ++each) {
      const int r = each / Rows::entries;
      const int e = each % Rows::entries;
      const int i = top + r * Rows::rows + Rows::row(e);
      const bool exists = i < all_rows<K> && (Panels == 1 || i >= column);
      visit(reinterpret_cast<Entry&>(panel.entry(exists ? i : all_rows<K> - 1, Rows::column(e))), r, e,
            exists);
    }
  };
  const auto for_each_panel = [&](auto visit) {
    SHOAL_UNROLL
    for (int p = 0; p < Panels; ++p) {
      if (p == 0 || k + 8 * p < K::n) visit(p, k + 8 * p);
    }
  };
  T c[Panels][Tiles][Rows::entries] = {};
  for_each_panel([&](int p, int column) {
    for_each_entry(column, [&](const Entry& entry, int r, int e, bool exists) {
      if (exists) c[p][r][e] = Entry(entry).at[0];
    });
  });
  SHOAL_UNROLL_BY(Rows::entries * Panels * sizeof(T) <= 32 ? 2 : 1)
  for (int earlier = first; earlier < k; earlier += 8) {
    T own[Tiles][Rows::entries];
    for_each_entry(earlier, [&](Entry entry, int r, int e, bool /*exists*/) { own[r][e] = entry.at[0]; });
    for_each_panel([&](int p, int column) { Rows::subtract(c[p], own, l.panel(earlier), column); });
  }
  for_each_panel([&](int p, int column) {
    for_each_entry(column, [&](Entry& entry, int r, int e, bool exists) {
      if (exists) entry = {{c[p][r][e]}};
    });
  });
}

// The warps take runs of rows in turn.
template <int Panels, class Rows, class K>
SHOAL_DEVICE void update_by_rows(const Block<K>& block, const Trapezoid<K>& l, int first, int k) {
  constexpr int tiles =
      Rows::entries * Panels * sizeof(typename K::Element) <= (K::tensor_cores ? 128 : 64) ? 2 : 1;
  constexpr int run = tiles * Rows::rows;
  SHOAL_UNROLL_BY(1)
  for (int top = k + block.warp * run; top < all_rows<K>; top += Block<K>::warps * run) {
    if (tiles == 1 || top + Rows::rows >= all_rows<K>) {
      update_rows<Rows, Panels, 1>(l, first, k, top);
    } else {
      update_rows<Rows, Panels, tiles>(l, first, k, top);
    }
  }
  Block<K>::barrier();
}

// The Panels from column k on, by the columns from `first` up to k.
template <int Panels, class K>
SHOAL_DEVICE void update_panels(const Block<K>& block, const Trapezoid<K>& l, int first, int k) {
  if (first == k) return;
  if constexpr (K::tensor_cores) {
    update_by_rows<Panels, TensorRows<K>>(block, l, first, k);
  } else {
    update_by_rows<Panels, PlainRows<K>>(block, l, first, k);
  }
}

}  // namespace shoal::device
