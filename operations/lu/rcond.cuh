// The reciprocal condition number 1 / (norm(A) norm(inv(A))), in 1-norms that take |re| + |im| for a modulus.
//
// It comes from the whole inverse. An iterative estimate can be far out, and at small orders its chain of
// solves would take as long.
#pragma once

#include "base/team.cuh"

namespace shoal::device {

// The larger of two sums of magnitudes, or NaN if either is.
template <class Real>
SHOAL_DEVICE Real larger_norm(Real a, Real b) {
  return rank_of(b) > rank_of(a) ? b : a;
}

template <class Members, class Real>
SHOAL_DEVICE Real largest_norm(Real norm) {
  return Members::reduce(norm, [](Real a, Real b) { return larger_norm(a, b); });
}

template <class Real>
struct Condition {
  Real norm;

  // A factor for the inverse, since that of a tiny matrix may overflow however good its condition.
  SHOAL_DEVICE Real scale() const {
    const Real small = power_of_two<Real>(-Format<Real>::bias / 2);
    return norm < small ? small : 1;
  }

  // From the norm of the inverse times `factor`. If that has overflowed, the answer is 0.
  SHOAL_DEVICE Real reciprocal(Real inverse_norm, Real factor, int info) const {
    const Real number = norm * normal_reciprocal(factor) * inverse_norm;
    if (is_nan(norm)) return norm;
    return info != 0 || is_nan(number) ? 0 : 1 / larger<Real>(number, 1);
  }
};

}  // namespace shoal::device
