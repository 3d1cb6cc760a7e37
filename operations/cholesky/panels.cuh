// Blocked A = L L', left-looking. A panel of eight columns is updated by all before it. Then every thread
// factors its diagonal block for itself, so that no pivot waits for a shuffle, and takes a row through it.
//
// Off chip, K::group panels take the update from all earlier groups together, which reads those less often.
// Whatever lies above the diagonal is never used, though rows that cross it write there.
#pragma once

#include "cholesky/pivots.cuh"
#include "cholesky/update.cuh"

namespace shoal::device {

// A panel's diagonal block, in the registers of one thread.
template <class K>
class Corner {
  using T = typename K::Element;
  using Real = RealOf<T>;

 public:
  SHOAL_DEVICE Corner(const typename Trapezoid<K>::Panel& panel, int k) {
    SHOAL_UNROLL
    for (int j = 0; j < 8; ++j) PlainRows<K>::load_corner(panel, k, j, j, a_[j]);
  }

  // Calls keep(j, pivot) for each column.
  template <class Keep>
  SHOAL_DEVICE void factor(Keep keep) {
    SHOAL_UNROLL
    for (int j = 0; j < 8; ++j) {
      const Real pivot = real_part(a_[j][j]);
      keep(j, pivot);
      scales_[j] = any_inverse_root(pivot);
      SHOAL_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (i > j) a_[j][i] = a_[j][i] * scales_[j];
      }
      SHOAL_UNROLL
      for (int e = 0; e < 64; ++e) {
        const int column = e / 8;
        const int i = e % 8;
        if (column > j && i >= column)
          a_[column][i] = minus_product(a_[column][i], a_[j][i], conjugate(a_[j][column]));
      }
    }
  }

  // Turns a row of the panel into that of L.
  SHOAL_DEVICE void solve(T (&row)[8]) const {
    SHOAL_UNROLL
    for (int j = 0; j < 8; ++j) {
      row[j] = row[j] * scales_[j];
      SHOAL_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (i > j) row[i] = minus_product(row[i], row[j], conjugate(a_[j][i]));
      }
    }
  }

 private:
  T a_[8][8];  // by columns
  Real scales_[8];
};

template <class K>
SHOAL_DEVICE void factor_panel(const Block<K>& block, const Trapezoid<K>& l, int k) {
  using T = typename K::Element;
  using Entry = Pack<T, 1>;
  const auto panel = l.panel(k);
  Corner<K> corner(panel, k);
  Block<K>::barrier();
  if (k + block.warp * warp_lanes < all_rows<K>) {
    corner.factor([&](int j, RealOf<T> pivot) {
      if (block.thread == 0) pivots_of(block)[k + j] = pivot;
    });
    SHOAL_UNROLL_BY(1)
    for (int i = k + block.thread; i < all_rows<K>; i += K::threads) {
      T row[8];
      SHOAL_UNROLL
      for (int j = 0; j < 8; ++j) row[j] = Entry(reinterpret_cast<Entry&>(panel.entry(i, j))).at[0];
      corner.solve(row);
      SHOAL_UNROLL
      for (int j = 0; j < 8; ++j) reinterpret_cast<Entry&>(panel.entry(i, j)) = {{row[j]}};
    }
  }
  Block<K>::barrier();
}

// Returns info, for every thread.
template <class K>
SHOAL_DEVICE int factor_lower(const Block<K>& block, const Trapezoid<K>& l) {
  using T = typename K::Element;
  using Real = RealOf<T>;
  Real* const reciprocals = SharedReciprocals<K>(block).values;
  for (int i = block.thread; i < K::n; i += K::threads) reciprocals[i] = real_part(l.entry(i, i));
  SHOAL_UNROLL_BY(1)
  for (int k = 0; k < K::n; k += 8) {
    const int first = on_chip<K> ? 0 : k - k % (8 * K::group);
    if constexpr (!on_chip<K>) {
      if (k == first) update_panels<K::group>(block, l, 0, k);
    }
    update_panels<1>(block, l, first, k);
    factor_panel(block, l, k);
  }
  return settle_pivots(block, [&](int i, Real root) { l.entry(i, i) = from_real<T>(root); });
}

}  // namespace shoal::device
