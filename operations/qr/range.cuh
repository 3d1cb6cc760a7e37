// Keeps QR clear of the ends of the range. A column of A or B that is near either end is multiplied by a
// power of two, which leaves the reflectors as they are. R and X are scaled back at the end.
#pragma once

#include "team/reflector.cuh"

namespace shoal::device {

// Of its largest entry, for every member.
template <class Held, class T>
SHOAL_DEVICE unsigned size_of_column(const Column<T, Held::slots>& column) {
  unsigned size = 0;
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) size = with_size_of(size, column[r]);
  return Held::Team::max(size);
}

// The least that leaves room for a column's rounding errors below, and for an ill-conditioned solve above.
// It is 0 for nearly every column.
template <class Real>
SHOAL_DEVICE int exponent_into_range(unsigned size) {
  constexpr int reach = Format<Real>::bias - Format<Real>::digits - 16;
  const int exponent = exponent_of<Real>(size);
  return smaller(larger(exponent, -reach), reach) - exponent;
}

template <class T, int Slots>
SHOAL_DEVICE void scale_column(Column<T, Slots>& column, int exponent) {
  SHOAL_UNROLL
  for (int r = 0; r < Slots; ++r) column[r] = column[r] * power_of_two<RealOf<T>>(exponent);
}

}  // namespace shoal::device
