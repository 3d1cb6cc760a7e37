// With K::equilibrates, A X = B is solved as (R A C) Y = R B and X = C Y. R and C are diagonal matrices of
// powers of two. R brings the largest entry of each row of A near 1, and C then does so for each column.
//
// This is for a team; block/equilibration.cuh is for a block.
#pragma once

#include "base/scaling.cuh"
#include "team/rows.cuh"

namespace shoal::device {

// Costs nothing without K::equilibrates.
template <class K>
class Equilibration {
  using Real = RealOf<typename K::Element>;
  using Held = RowsOf<K>;

 public:
  // Turns A into R A C.
  SHOAL_DEVICE explicit Equilibration([[maybe_unused]] Entries<K>* a) {
    if constexpr (K::equilibrates) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        unsigned size = 0;
        SHOAL_UNROLL
        for (int j = 0; j < K::n; ++j) size = larger(size, size_of(a[j][r]));
        rows_[r] = -exponent_of<Real>(size);
      }
      SHOAL_UNROLL
      for (int j = 0; j < K::n; ++j) {
        unsigned height = 0;
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) height = larger(height, height_of(a[j][r], rows_[r]));
        const int exponent = exponent_to_level<Real>(Held::Team::max(height));
        if (j % K::lanes == 0 || Held::is_row(j / K::lanes, j)) columns_[j / K::lanes] = exponent;
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) a[j][r] = times_power_of_two(a[j][r], rows_[r] + exponent);
      }
    }
  }

  // From here on, B comes with its rows in this order.
  SHOAL_DEVICE void follow([[maybe_unused]] const RowList<K>& origins) {
    if constexpr (K::equilibrates) {
      const RowList<K> before = rows_;
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        SHOAL_UNROLL
        for (int from = 0; from < Held::slots; ++from)
          rows_[r] =
              pick(origins[r] / K::lanes == from, Held::Team::broadcast(before[from], origins[r]), rows_[r]);
      }
    }
  }

  SHOAL_DEVICE void scale_b(Entries<K>* b) const { scale(b, rows_); }
  SHOAL_DEVICE void scale_x(Entries<K>* y) const { scale(y, columns_); }

 private:
  static SHOAL_DEVICE void scale(Entries<K>* panel, const RowList<K>& exponents) {
    SHOAL_UNROLL
    for (int j = 0; K::equilibrates && j < K::rhs_width; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) panel[j][r] = times_power_of_two(panel[j][r], exponents[r]);
    }
  }

  RowList<K> rows_{};
  RowList<K> columns_{};  // column j's is held with row j
};

}  // namespace shoal::device
