// One step of elimination with partial pivoting, on columns that a thread holds.
//
// Multipliers are true quotients and products are rounded before they are subtracted, as in LAPACK's gtsv. A
// singular matrix such as a Laplacian with free ends then ends on an exact zero, whatever its scale.
#pragma once

#include "base/division.cuh"
#include "base/scaling.cuh"

namespace shoal::device {

// Divides by any number but zero. Unlike Divisor it has no branch, which would keep steps from overlapping.
template <class T>
class Pivot {
  using Real = RealOf<T>;

 public:
  SHOAL_DEVICE explicit Pivot(T value)
      : scale_(power_of_two<Real>(-exponent_of<Real>(rough_size(value)))),
        scaled_(value * scale_),
        reciprocal_(reciprocal_in_range(scaled_)) {}

  SHOAL_DEVICE Real scale() const { return scale_; }
  SHOAL_DEVICE T reciprocal() const { return reciprocal_; }
  SHOAL_DEVICE T quotient(T x) const { return x * scale_ * reciprocal_; }

  // Exact whenever the quotient can be.
  SHOAL_DEVICE T rounded_quotient(T x) const {
    const T close = quotient(x);
    return plus_product(close, minus_product(x * scale_, close, scaled_), reciprocal_);
  }

 private:
  Real scale_;
  T scaled_;
  T reciprocal_;
};

// Brings entry `row` of a column up to entry `top`.
template <class T, int Height>
SHOAL_DEVICE void exchange(T (&column)[Height], int top, int row) {
  const T displaced = column[top];
  SHOAL_UNROLL
  for (int r = 0; r < Height; ++r) {
    if (r <= top) continue;
    column[top] = pick(row == r, column[r], column[top]);
    column[r] = pick(row == r, displaced, column[r]);
  }
}

template <class T, int Height>
struct Step {
  // For the column that is cleared below entry `top_row`.
  SHOAL_DEVICE Step(const T (&column)[Height], int top_row) : top(top_row), row(top_row), pivot(column[top]) {
    SHOAL_UNROLL
    for (int r = 0; r < Height; ++r) {
      if (r <= top) continue;
      const bool better = rank_of(column[r]) > rank_of(pivot);
      row = pick(better, r, row);
      pivot = pick(better, column[r], pivot);
    }
    const Pivot<T> divisor(pick(is_zero(pivot), one<T>(), pivot));
    SHOAL_UNROLL
    for (int r = 0; r < Height; ++r) {
      if (r > top) multipliers[r] = divisor.rounded_quotient(pick(row == r, column[top], column[r]));
    }
  }

  SHOAL_DEVICE void apply(T (&column)[Height]) const {
    exchange(column, top, row);
    SHOAL_UNROLL
    for (int r = 0; r < Height; ++r) {
      if (r > top) column[r] = column[r] + -(multipliers[r] * column[top]);
    }
  }

  int top;
  int row;  // that had the pivot
  T pivot;
  T multipliers[Height];
};

}  // namespace shoal::device
