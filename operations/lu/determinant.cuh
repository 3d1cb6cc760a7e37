// From the members' shares of U's diagonal to the determinant that the caller gets.
#pragma once

#include "base/report.cuh"
#include "base/scaling.cuh"
#include "base/team.cuh"

namespace shoal::device {

template <class T>
SHOAL_DEVICE Unbounded<T> shuffle(Unbounded<T> value, int lane, int width) {
  value.mantissa = shuffle(value.mantissa, lane, width);
  value.exponent = shuffle(value.exponent, lane, width);
  return value;
}

// Each pair of rows that pivoting has put out of order changes the sign.
template <class Members, class T>
SHOAL_DEVICE Unbounded<T> determinant_from(Unbounded<T> share, int pairs_out_of_order) {
  if (pairs_out_of_order % 2 != 0) share.mantissa = -share.mantissa;
  return Members::reduce(share, [](const Unbounded<T>& a, const Unbounded<T>& b) { return a * b; });
}

template <class K, class T>
SHOAL_DEVICE void report_determinant(const Arguments& arguments, Index k, Unbounded<T> det, int info) {
  using Real = RealOf<T>;
  if (info != 0 && !is_nan(magnitude(det.mantissa))) det.mantissa = T{};
  if constexpr (K::logarithm) {
    constexpr auto log_2 = static_cast<Real>(0.6931471805599453094);
    Real modulus = magnitude(det.mantissa);
    T sign = det.mantissa;
    if constexpr (Parts<T>::count == 1) {
      if (modulus > 0) sign = sign < 0 ? -1 : 1;
    } else {
      modulus = square_root(squared(det.mantissa));
      if (modulus > 0) sign = {sign.re / modulus, sign.im / modulus};
    }
    report_number(arguments.operands[K::At::sign], k, sign);
    report_number(arguments.operands[K::At::logarithm], k,
                  fused_multiply_add(static_cast<Real>(det.exponent), log_2, natural_logarithm(modulus)));
  } else {
    report_number(arguments.operands[K::At::det], k, det.value());
  }
}

}  // namespace shoal::device
