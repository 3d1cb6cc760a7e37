// Arithmetic on real and complex elements. Every fused multiply-add is written out and the compilers add
// none, so a kernel rounds alike on every back end, unless it uses rough_inverse_root.
#pragma once

#include "base/intrinsics.cuh"

namespace shoal::device {

// Aligned only as its parts are, like std::complex.
template <class Real>
struct Complex {
  Real re;
  Real im;
};

// Entries that are aligned so that one instruction moves them.
template <class T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T at[Count];
};

template <class T>
struct Parts {
  using Type = T;
  static constexpr int count = 1;
};
template <class Real>
struct Parts<Complex<Real>> {
  using Type = Real;
  static constexpr int count = 2;
};
template <class T>
using RealOf = typename Parts<T>::Type;

// The IEEE formats, in terms of a number's high 32-bit word.
template <class Real>
struct Format;
template <>
struct Format<float> {
  static constexpr unsigned exponent_unit = 1U << 23;
  static constexpr int bias = 127;
  static constexpr int digits = 24;
  static SHOAL_DEVICE float from(unsigned high) { return float_from(high); }
};
template <>
struct Format<double> {
  static constexpr unsigned exponent_unit = 1U << 20;
  static constexpr int bias = 1023;
  static constexpr int digits = 53;
  static SHOAL_DEVICE double from(unsigned high) { return double_from(high); }
};

constexpr unsigned sign_bit = 1U << 31;

template <class Number>
SHOAL_DEVICE Number larger(Number a, Number b) {
  return a > b ? a : b;
}
template <class Number>
SHOAL_DEVICE Number smaller(Number a, Number b) {
  return a < b ? a : b;
}

template <class Real>
SHOAL_DEVICE Real power_of_two(int exponent) {
  return Format<Real>::from((exponent + Format<Real>::bias) * Format<Real>::exponent_unit);
}

template <class Real>
SHOAL_DEVICE Real smallest_normal() {
  return power_of_two<Real>(1 - Format<Real>::bias);
}

template <class T>
SHOAL_DEVICE T not_a_number() {
  const auto nan = Format<RealOf<T>>::from(~sign_bit);
  if constexpr (Parts<T>::count == 1) {
    return nan;
  } else {
    return {nan, nan};
  }
}

template <class T>
SHOAL_DEVICE T unset() {
  if constexpr (Parts<T>::count == 1) {
    T value;
    leave_unset(value);
    return value;
  } else {
    return {unset<RealOf<T>>(), unset<RealOf<T>>()};
  }
}

template <class T>
SHOAL_DEVICE T from_real(RealOf<T> x) {
  if constexpr (Parts<T>::count == 1) {
    return x;
  } else {
    return {x, 0};
  }
}

template <class T>
SHOAL_DEVICE T one() {
  return from_real<T>(1);
}

template <class T>
SHOAL_DEVICE RealOf<T> real_part(T x) {
  if constexpr (Parts<T>::count == 1) {
    return x;
  } else {
    return x.re;
  }
}

template <class T>
SHOAL_DEVICE bool is_real([[maybe_unused]] T x) {
  if constexpr (Parts<T>::count == 1) {
    return true;
  } else {
    return x.im == 0;
  }
}

// Of the modulus.
template <class T>
SHOAL_DEVICE RealOf<T> squared(T x) {
  if constexpr (Parts<T>::count == 1) {
    return x * x;
  } else {
    return fused_multiply_add(x.re, x.re, x.im * x.im);
  }
}

template <class Real>
SHOAL_DEVICE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
SHOAL_DEVICE Complex<Real> operator-(Complex<Real> a) {
  return {-a.re, -a.im};
}

template <class Real>
SHOAL_DEVICE Complex<Real> operator*(Complex<Real> a, Real b) {
  return {a.re * b, a.im * b};
}

template <class Real>
SHOAL_DEVICE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {fused_multiply_add(a.re, b.re, -(a.im * b.im)), fused_multiply_add(a.re, b.im, a.im * b.re)};
}

// c - a b
template <class Real>
SHOAL_DEVICE Real minus_product(Real c, Real a, Real b) {
  return fused_multiply_add(a, -b, c);
}
template <class Real>
SHOAL_DEVICE Complex<Real> minus_product(Complex<Real> c, Complex<Real> a, Complex<Real> b) {
  return {fused_multiply_add(a.im, b.im, fused_multiply_add(a.re, -b.re, c.re)),
          fused_multiply_add(a.im, -b.re, fused_multiply_add(a.re, -b.im, c.im))};
}

template <class T>
SHOAL_DEVICE T plus_product(T c, T a, T b) {
  return minus_product(c, a, -b);
}

// c + a b, for a real b.
template <class T>
SHOAL_DEVICE T plus_multiple(T c, T a, RealOf<T> b) {
  if constexpr (Parts<T>::count == 1) {
    return fused_multiply_add(a, b, c);
  } else {
    return {fused_multiply_add(a.re, b, c.re), fused_multiply_add(a.im, b, c.im)};
  }
}

// c plus the real part of conj(a) b.
template <class T>
SHOAL_DEVICE RealOf<T> plus_real_product(RealOf<T> c, T a, T b) {
  if constexpr (Parts<T>::count == 1) {
    return fused_multiply_add(a, b, c);
  } else {
    return fused_multiply_add(a.im, b.im, fused_multiply_add(a.re, b.re, c));
  }
}

template <class Real>
SHOAL_DEVICE Real conjugate(Real x) {
  return x;
}
template <class Real>
SHOAL_DEVICE Complex<Real> conjugate(Complex<Real> x) {
  return {x.re, -x.im};
}

template <class Real>
SHOAL_DEVICE bool is_zero(Real x) {
  return x == 0;
}
template <class Real>
SHOAL_DEVICE bool is_zero(Complex<Real> x) {
  return x.re == 0 && x.im == 0;
}

// To another precision. A real type drops the imaginary part of a Number.
template <class T, class From>
SHOAL_DEVICE T converted(From x) {
  if constexpr (Parts<T>::count == 2) {
    return {static_cast<RealOf<T>>(x.re), static_cast<RealOf<T>>(x.im)};
  } else if constexpr (sizeof(From) == sizeof(Number)) {
    return static_cast<T>(x.re);
  } else {
    return static_cast<T>(x);
  }
}

// As in BLAS, a factor of zero gives zero even from NaN.
template <class T>
SHOAL_DEVICE T scaled(T x, T factor) {
  return is_zero(factor) ? T{} : x * factor;
}

// LAPACK's measure of a pivot.
template <class Real>
SHOAL_DEVICE Real magnitude(Real x) {
  return absolute(x);
}
template <class Real>
SHOAL_DEVICE Real magnitude(Complex<Real> x) {
  return absolute(x.re) + absolute(x.im);
}

// The magnitude's bits, which order as it does. NaN ranks highest, so it is never passed over for a zero.
struct Rank {
  unsigned high;
  unsigned low;

  SHOAL_DEVICE bool operator>(Rank other) const {
    return (static_cast<unsigned long long>(high) << 32 | low) >
           (static_cast<unsigned long long>(other.high) << 32 | other.low);
  }
};
SHOAL_DEVICE Rank rank_of(float x) { return {high_word(x) & ~sign_bit, 0}; }
SHOAL_DEVICE Rank rank_of(double x) { return {high_word(x) & ~sign_bit, low_word(x)}; }
template <class Real>
SHOAL_DEVICE Rank rank_of(Complex<Real> x) {
  return rank_of(magnitude(x));
}

template <class Real>
SHOAL_DEVICE Complex<Real> pick(bool condition, Complex<Real> if_true, Complex<Real> if_false) {
  return {pick(condition, if_true.re, if_false.re), pick(condition, if_true.im, if_false.im)};
}

template <class Real>
SHOAL_DEVICE Complex<Real> load_if(bool wanted, const Complex<Real>* from, Complex<Real> otherwise) {
  const auto* parts = reinterpret_cast<const Real*>(from);
  return {load_if(wanted, parts, otherwise.re), load_if(wanted, parts + 1, otherwise.im)};
}

template <class Real>
SHOAL_DEVICE void store_if(bool wanted, Complex<Real>* to, Complex<Real> value) {
  auto* parts = reinterpret_cast<Real*>(to);
  store_if(wanted, parts, value.re);
  store_if(wanted, parts + 1, value.im);
}

template <class Real>
SHOAL_DEVICE Complex<Real> shuffle(Complex<Real> value, int lane, int width) {
  return {shuffle(value.re, lane, width), shuffle(value.im, lane, width)};
}

}  // namespace shoal::device
