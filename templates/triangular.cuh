// Forward and back substitution, for W right-hand sides, with a triangle of the columns `a`.
#pragma once

#include "team.cuh"

namespace shoal::device {

enum class Triangle { lower, upper };

struct UnitDiagonal {
  template <class Entries>
  SHOAL_DEVICE Entries divide(const Entries& column) const {
    return column;
  }
};

template <class T, int Slots>
class Diagonal {
 public:
  SHOAL_DEVICE explicit Diagonal(const Column<T, Slots>& entries) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) divisors_[r] = Divisor<T>(entries[r]);
  }

  SHOAL_DEVICE Column<T, Slots> divide(Column<T, Slots> column) const {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) column[r] = column[r] / divisors_[r];
    return column;
  }

 private:
  Column<Divisor<T>, Slots> divisors_;
};

template <Triangle Which, int W, class Rows, class Entries, class AnyDiagonal>
SHOAL_DEVICE void substitute(const Rows& rows, const Entries* a, const AnyDiagonal& diagonal, Entries* b) {
  SHOAL_UNROLL
  for (int step = 0; step < Rows::n - 1; ++step) {
    const int k = Which == Triangle::lower ? step : Rows::n - 1 - step;
    SHOAL_UNROLL
    for (int j = 0; j < W; ++j) {
      const auto x = rows.share(k, diagonal.divide(b[j]));
      SHOAL_UNROLL
      for (int r = 0; r < Rows::slots; ++r) {
        const bool waiting = Which == Triangle::lower ? rows.below(r, k) : rows.above(r, k);
        if (waiting) b[j][r] = minus_product(b[j][r], a[k][r], x);
      }
    }
  }
  SHOAL_UNROLL
  for (int j = 0; j < W; ++j) b[j] = diagonal.divide(b[j]);
}

}  // namespace shoal::device
