// Scaling by powers of two, which is exact, to keep squares and long products within range.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// Orders numbers by their larger parts, roughly, and is 0 only for zero.
template <class T>
SHOAL_DEVICE unsigned size_of(T x) {
  if constexpr (Parts<T>::count == 1) {
    return rank_of(x).high | (rank_of(x).low != 0 ? 1 : 0);
  } else {
    return larger(size_of(x.re), size_of(x.im));
  }
}

// As size_of, but it takes the tiniest numbers for zero.
template <class T>
SHOAL_DEVICE unsigned rough_size(T x) {
  if constexpr (Parts<T>::count == 1) {
    return rank_of(x).high;
  } else {
    return larger(rough_size(x.re), rough_size(x.im));
  }
}

// The larger of a size and that of x. It is quicker than size_of, but may take the tiniest numbers for zero,
// and the hugest for infinity.
template <class T>
SHOAL_DEVICE unsigned with_size_of(unsigned size, T x) {
  if constexpr (Parts<T>::count == 1) {
    return larger_size(size, high_word(x));
  } else {
    return with_size_of(with_size_of(size, x.re), x.im);
  }
}

template <class Real>
SHOAL_DEVICE Complex<Real> times_power_of_two(Complex<Real> x, int exponent) {
  return {times_power_of_two(x.re, exponent), times_power_of_two(x.im, exponent)};
}

// Of a number of that size, but such that two to it and to minus it are both normal.
template <class Real>
SHOAL_DEVICE int exponent_of(unsigned size) {
  using F = Format<Real>;
  return smaller(larger(static_cast<int>(size / F::exponent_unit), 1), 2 * F::bias - 1) - F::bias;
}

// Orders numbers by the exponent that they would have after scaling by two to `exponent`, even where that is
// out of range. It is 0 only for zero.
template <class T>
SHOAL_DEVICE unsigned height_of(T x, int exponent) {
  return is_zero(x) ? 0 : exponent_of<RealOf<T>>(size_of(x)) + exponent + 2 * Format<RealOf<T>>::bias;
}

// The exponent that brings a number of that height near 1.
template <class Real>
SHOAL_DEVICE int exponent_to_level(unsigned height) {
  return height == 0 ? 0 : 2 * Format<Real>::bias - static_cast<int>(height);
}

// mantissa * 2^exponent, which no product of a system's entries can overflow.
template <class T>
struct Unbounded {
  using Real = RealOf<T>;

  SHOAL_DEVICE explicit Unbounded(T x, int more = 0)
      : exponent(exponent_of<Real>(size_of(x))), mantissa(x * power_of_two<Real>(-exponent)) {
    exponent += more;
  }

  SHOAL_DEVICE friend Unbounded operator*(const Unbounded& a, const Unbounded& b) {
    return Unbounded(a.mantissa * b.mantissa, a.exponent + b.exponent);
  }

  SHOAL_DEVICE T value() const { return times_power_of_two(mantissa, exponent); }

  int exponent;
  T mantissa;
};

}  // namespace shoal::device
