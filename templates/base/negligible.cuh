// A pivot counts as zero if it is less than the rounding error of its own elimination:
//
//   |u_kk| < 8 eps (sum over j < k of |l_kj| |u_jk|)
//
// It then has no correct digit, however the rows and columns are scaled. Fused multiply-adds seldom end the
// elimination of a singular matrix on an exact zero.
#pragma once

#include "base/scaling.cuh"

namespace shoal::device {

template <class Real>
SHOAL_DEVICE Real rounding_allowance() {
  return power_of_two<Real>(3 - Format<Real>::digits);
}

// The right-hand side of the test, for one pivot.
template <class T>
class RoundingError {
  using Real = RealOf<T>;

 public:
  SHOAL_DEVICE void add(T l, T u) {
    sum_ = fused_multiply_add(magnitude(l) * magnitude(u), rounding_allowance<Real>(), sum_);
  }

  // A sum that is not finite says nothing of the pivot.
  SHOAL_DEVICE bool swamps(T pivot) const {
    return is_zero(pivot) || (magnitude(pivot) < sum_ && sum_ < power_of_two<Real>(Format<Real>::bias));
  }

 private:
  Real sum_ = 0;
};

// For factors that lie in memory in LAPACK's order.
template <class Factors>
SHOAL_DEVICE bool is_negligible(const Factors& factors, int k) {
  RoundingError<decltype(factors.load(0, 0))> error;
  SHOAL_UNROLL_BY(2)
  for (int j = 0; j < k; ++j) error.add(factors.load(k, j), factors.load(j, k));
  return error.swamps(factors.load(k, k));
}

SHOAL_CONSTEXPR int bits_to_count(int count) { return count <= 1 ? 0 : 1 + bits_to_count((count + 1) / 2); }

// Pivoting bounds L, so only a pivot far below the largest entry of U needs the sum. This is the greatest
// size of such a pivot. Subnormal ones always count, as their sizes do not scale.
template <class T, int N>
SHOAL_DEVICE unsigned suspect_size(unsigned size_of_u) {
  using F = Format<RealOf<T>>;
  constexpr int bits = F::digits - 3 - bits_to_count(N) - 2 * (Parts<T>::count - 1);
  return larger(size_of_u, (bits + 1) * F::exponent_unit) - bits * F::exponent_unit;
}

// Whether a multiplier of this size is larger than pivoting would have let it be.
template <class T>
SHOAL_DEVICE bool exceeds_pivoting(unsigned size_of_l) {
  return size_of_l >= Format<RealOf<T>>::bias * Format<RealOf<T>>::exponent_unit;
}

}  // namespace shoal::device
