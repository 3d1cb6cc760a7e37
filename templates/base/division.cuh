// Division by a pivot, as a multiplication by its correctly rounded reciprocal, as LAPACK's getrf does it.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// Whether reciprocal_in_range takes a number whose magnitude has this high word.
template <class T>
SHOAL_DEVICE bool in_reciprocal_range(unsigned high) {
  using F = Format<RealOf<T>>;
  constexpr unsigned reach = (F::bias - 8) / Parts<T>::count;
  return high - (F::bias - reach) * F::exponent_unit < 2 * reach * F::exponent_unit;
}

template <class T>
SHOAL_DEVICE T reciprocal_in_range(T x) {
  if constexpr (Parts<T>::count == 1) {
    return normal_reciprocal(x);
  } else {
    const T close = conjugate(x) * normal_reciprocal(squared(x));
    // A Newton step undoes the extra roundings, so that a real matrix cancels where it would in a real type.
    return minus_product(close, -close, minus_product(one<T>(), x, close));
  }
}

// Divides by any number. Both sides are first scaled by a power of two, which is exact: the reciprocal of a
// subnormal number would overflow, and so could the squares in a complex one.
template <class T>
class Divisor {
  using Real = RealOf<T>;
  using F = Format<Real>;

 public:
  Divisor() = default;

  SHOAL_DEVICE explicit Divisor(T divisor) {
    if constexpr (Parts<T>::count == 1) {
      scale_ = absolute(divisor) < smallest_normal<Real>() ? power_of_two<Real>(F::digits) : 1;
      reciprocal_ = 1 / (divisor * scale_);
    } else {
      const unsigned high = larger(rank_of(divisor.re).high, rank_of(divisor.im).high);
      const int exponent = static_cast<int>(high / F::exponent_unit) - F::bias;
      scale_ = power_of_two<Real>(exponent < F::bias ? -exponent : 1 - F::bias);
      reciprocal_ = reciprocal_in_range(divisor * scale_);
    }
  }

  // For one that reciprocal_in_range takes.
  static SHOAL_DEVICE Divisor in_range(T divisor) {
    Divisor plain;
    plain.scale_ = 1;
    plain.reciprocal_ = reciprocal_in_range(divisor);
    return plain;
  }

  template <class Dividend>
  SHOAL_DEVICE friend Dividend operator/(Dividend x, const Divisor& divisor) {
    return x * divisor.scale_ * divisor.reciprocal_;
  }

  // The scale has no bits in its low word.
  SHOAL_DEVICE friend Divisor shuffle(Divisor divisor, int lane, int width) {
    divisor.scale_ = F::from(shuffle(high_word(divisor.scale_), lane, width));
    divisor.reciprocal_ = shuffle(divisor.reciprocal_, lane, width);
    return divisor;
  }

 private:
  Real scale_;
  T reciprocal_;
};

// Under a zero pivot the whole column is zero, and must stay finite.
template <class T>
SHOAL_DEVICE Divisor<T> pivot_divisor(T pivot) {
  return Divisor<T>(is_zero(pivot) ? one<T>() : pivot);
}

}  // namespace shoal::device
