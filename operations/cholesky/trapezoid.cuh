// A lower triangle and any rows below it, in half of a square's memory.
//
// The columns come in panels of eight, and a panel has only the rows from its own diagonal down. K::pitch,
// the first panel's leading dimension, is such that no panel's fragments meet a bank conflict.
#pragma once

#include "block/own_matrix.cuh"

namespace shoal::device {

template <class K>
struct Trapezoid {
  using T = typename K::Element;

  // The eight columns from k on. Rows keep their numbers.
  struct Panel {
    SHOAL_DEVICE T& entry(int i, int j) const { return data[j * ld + i]; }

    T* data;
    int ld;
  };

  SHOAL_DEVICE Panel panel(int k) const { return {data + k * (K::pitch + 3 - k / 2), K::pitch - k}; }
  SHOAL_DEVICE T& entry(int i, int j) const { return panel(j & ~7).entry(i, j & 7); }

  SHOAL_DEVICE T load(int i, int j) const { return entry(row + i, column + j); }
  SHOAL_DEVICE Trapezoid from(int i, int j) const { return {data, row + i, column + j}; }

  T* data;
  int row = 0;
  int column = 0;
};

// Calls visit(entry, view, i, j, di, dj) in some thread for each entry (i + di, j + dj) of the triangle, with
// the view from (i, j) on. Neighbouring threads take neighbours in the view's memory.
template <class K, class View, class Visit>
SHOAL_DEVICE void for_each_lower(const Block<K>& block, const Trapezoid<K>& l, const View& a, Visit visit) {
  SHOAL_UNROLL_BY(1)
  for (int k = 0; k < K::n; k += 8) {
    const auto panel = l.panel(k);
    if constexpr (View::by_rows) {
      const int j = block.thread % 8;
      if (k + j >= K::n) continue;
      in_groups<4, K::threads / 8>(k + block.thread / 8, K::n, [&](int i, int di) {
        if (i + di >= k + j) visit(panel.entry(i + di, j), a.from(i, k + j), i, k + j, di, 0);
      });
    } else {
      SHOAL_UNROLL_BY(1)
      for (int i = k + block.thread; i < K::n; i += K::threads) {
        const auto row = a.from(i, k);
        SHOAL_UNROLL
        for (int j = 0; j < 8; ++j) {
          if (k + j <= i) visit(panel.entry(i, j), row, i, k, 0, j);
        }
      }
    }
  }
}

// Complete after await_entries().
template <class K, class View>
SHOAL_DEVICE void fetch_lower(const Block<K>& block, const Trapezoid<K>& l, const View& a) {
  for_each_lower(block, l, a, [](auto& entry, const View& part, int /*i*/, int /*j*/, int di, int dj) {
    if constexpr (on_chip<K>) {
      part.fetch(entry, di, dj);
    } else {
      entry = part.load(di, dj);
    }
  });
}

// Each thread shifts the entries that it copied itself, so none waits for another.
template <class K, class View>
SHOAL_DEVICE void fetch_lower(const Block<K>& block, const Trapezoid<K>& l, const Shifted<K, View>& a) {
  fetch_lower(block, l, a.view);
  await_copies();
  for_each_lower(block, l, a.view, [&](auto& entry, const View& /*part*/, int i, int j, int di, int dj) {
    entry = a.formed(entry, i + di, j + dj);
  });
}

template <class K, class View>
SHOAL_DEVICE void store_lower(const Block<K>& block, const Trapezoid<K>& l, const View& a) {
  for_each_lower(block, l, a, [](const auto& entry, const View& part, int /*i*/, int /*j*/, int di, int dj) {
    part.store(di, dj, entry);
  });
}

}  // namespace shoal::device
