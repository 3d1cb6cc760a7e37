// Real and complex products on the FP64 tensor cores.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// C -= L U, in the fragments of multiply_add_16x8x8.
SHOAL_DEVICE void minus_product(double (&c)[4], const double (&l)[4], const double (&u)[2]) {
  multiply_add_16x8x8(c, {-l[0], -l[1], -l[2], -l[3]}, u);
}
SHOAL_DEVICE void minus_product(Complex<double> (&c)[4], const Complex<double> (&l)[4],
                                const Complex<double> (&u)[2]) {
  double re[] = {c[0].re, c[1].re, c[2].re, c[3].re};
  double im[] = {c[0].im, c[1].im, c[2].im, c[3].im};
  minus_product(re, {l[0].re, l[1].re, l[2].re, l[3].re}, {u[0].re, u[1].re});
  minus_product(im, {l[0].re, l[1].re, l[2].re, l[3].re}, {u[0].im, u[1].im});
  multiply_add_16x8x8(re, {l[0].im, l[1].im, l[2].im, l[3].im}, {u[0].im, u[1].im});
  minus_product(im, {l[0].im, l[1].im, l[2].im, l[3].im}, {u[0].re, u[1].re});
  SHOAL_UNROLL
  for (int e = 0; e < 4; ++e) c[e] = {re[e], im[e]};
}

}  // namespace shoal::device
