// Keeps QR clear of the ends of the range. A column of A or B that is near either end is multiplied by a
// power of two, which leaves the reflectors as they are. R and X are scaled back at the end.
#pragma once

#include "reflector.cuh"

namespace shoal::device {

// The least that leaves room for the column's rounding errors below, and for an ill-conditioned solve above.
// It is 0 for nearly every column.
template <class Held, class T>
SHOAL_DEVICE int exponent_into_range(const Column<T, Held::slots>& column) {
  using F = Format<RealOf<T>>;
  constexpr int reach = F::bias - F::digits - 16;
  unsigned size = 0;
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) size = with_size_of(size, column[r]);
  const int exponent = exponent_of<RealOf<T>>(Held::Team::max(size));
  return smaller(larger(exponent, -reach), reach) - exponent;
}

template <class T, int Slots>
SHOAL_DEVICE void scale_column(Column<T, Slots>& column, int exponent) {
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) column[r] = column[r] * power_of_two<RealOf<T>>(exponent);
}

}  // namespace shoal::device
