// Products on the tensor cores whose results serve as the next operands, with no data moving between lanes.
//
// Lane 4 g + t has entries (g, 2 t), (g, 2 t + 1), (g + 8, 2 t) and (g + 8, 2 t + 1) of a 16 x 8 result. If a
// sum is taken in the order 0, 2, 4, 6, 1, 3, 5, 7, those same registers are a left operand. The right
// operand then has its entries (2 t, g) and (2 t + 1, g) in that lane.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// C += A B.
SHOAL_DEVICE void add_product(double (&c)[4], const double (&a)[4], double b0, double b1) {
  multiply_add_16x8x8(c, {a[0], a[2], a[1], a[3]}, {b0, b1});
}

// The tensor cores take 11 digits of a float. So each operand is split in two, and all but the least of the
// four products are summed. They round their sums towards zero, so C is added outside them.
SHOAL_DEVICE void add_product(float (&c)[4], const float (&a)[4], float b0, float b1) {
  constexpr unsigned dropped = (1U << 13) - 1;
  const auto cut = [](float x) { return float_from(high_word(x) & ~dropped); };
  const auto rounded = [](float x) { return float_from((high_word(x) + (dropped + 1) / 2) & ~dropped); };
  const float a_high[] = {cut(a[0]), cut(a[2]), cut(a[1]), cut(a[3])};
  const float b_high[] = {rounded(b0), rounded(b1)};
  float sum[4] = {};
  multiply_add_16x8x8(sum, {a[0] - a_high[0], a[2] - a_high[1], a[1] - a_high[2], a[3] - a_high[3]}, b_high);
  multiply_add_16x8x8(sum, a_high, {b0 - b_high[0], b1 - b_high[1]});
  multiply_add_16x8x8(sum, a_high, b_high);
  SHOAL_UNROLL
  for (int e = 0; e < 4; ++e) c[e] += sum[e];
}

template <class Real>
SHOAL_DEVICE void add_product(Complex<Real> (&c)[4], const Complex<Real> (&a)[4], Complex<Real> b0,
                              Complex<Real> b1) {
  Real re[] = {c[0].re, c[1].re, c[2].re, c[3].re};
  Real im[] = {c[0].im, c[1].im, c[2].im, c[3].im};
  const Real a_re[] = {a[0].re, a[1].re, a[2].re, a[3].re};
  const Real a_im[] = {a[0].im, a[1].im, a[2].im, a[3].im};
  add_product(re, a_re, b0.re, b1.re);
  add_product(im, a_re, b0.im, b1.im);
  add_product(re, a_im, -b0.im, -b1.im);
  add_product(im, a_im, b0.re, b1.re);
  SHOAL_UNROLL
  for (int e = 0; e < 4; ++e) c[e] = {re[e], im[e]};
}

}  // namespace shoal::device
