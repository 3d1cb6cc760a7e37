// Whether column k of A depends on those before it to working precision, judged from the R of A = Q R.
//
// |r_kk| is the column's distance from the nearest combination of the others, the sum of c_j a_j. Each term
// of that sum brings a rounding error of eps |c_j| norm(a_j), and so does column k. The column is dependent
// if its distance is within a small multiple of those errors. No scaling of the columns changes that.
#pragma once

#include "team/reflector.cuh"

namespace shoal::device {

// Whether the diagonal is zero, or has lost half of its digits against the size of its column. Only such a
// column is put to the test.
template <class T>
SHOAL_DEVICE bool may_depend(T diagonal, unsigned size) {
  using F = Format<RealOf<T>>;
  const unsigned own = rough_size(diagonal);
  return own == 0 || own + F::digits / 2 * F::exponent_unit <= size;
}

// Solves R z = eps e_k, for an R of order N. Then z_j is eps c_j / r_kk, and the squares of all the products
// r_ij z_j add up to that of the errors over the distance.
//
// entry(r, j) is R's in slot r and column j, and divide(z, r, j) divides by r_jj, whose row is in slot r.
template <class Held, int N, class T, bool InRegisters, class Entry, class Divide>
SHOAL_DEVICE bool depends(int k, Entry entry, Divide divide) {
  using Real = RealOf<T>;
  constexpr int lanes = Held::Team::lanes;
  // The square of the multiple. A column meets a reflector for each one before it, and each adds an error.
  const auto multiple = static_cast<Real>(64 + 4 * k);
  Column<T, Held::slots> z;
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r)
    z[r] = Held::number(r) == k ? from_real<T>(power_of_two<Real>(-Format<Real>::digits)) : T{};
  Real squares = 0;
  SHOAL_UNROLL
  for (int slot = (N - 1) / lanes; slot >= 0; --slot) {
    const int last = smaller(slot * lanes + lanes - 1, InRegisters ? N - 1 : k);
    const auto step = [&](int j) {
      const T factor = Held::Team::broadcast(divide(z[slot], slot, j), j - slot * lanes);
      SHOAL_UNROLL
      for (int r = 0; r <= slot; ++r) {
        // Going on past the limit could turn an overflow into NaN.
        if (j > k || Held::number(r) > j || squares >= 1) continue;
        const T term = entry(r, j) * factor;
        squares += squared(term);
        z[r] = z[r] + -term;
      }
    };
    // A count for the unrolling would come too late to keep R in the registers.
    if constexpr (InRegisters) {
      SHOAL_UNROLL
      for (int j = last; j >= slot * lanes; --j) step(j);
    } else {
      SHOAL_UNROLL_BY(1)
      for (int j = last; j >= slot * lanes; --j) step(j);
    }
  }
  // Members that have not passed the limit may have met NaN from one that has.
  const bool passed = Held::Team::max(squares >= 1) != 0;
  return Held::Team::sum(squares) * multiple >= 1 || passed;
}

// A matrix of zeros explains none of b, so x is 0 and row n gets b's whole norm.
template <class Held, class T>
SHOAL_DEVICE Column<T, Held::slots> all_as_residual(Column<T, Held::slots> b, int n) {
  Reflector<Held, T>::annihilate(b, 0, Held::from_row(b, 0));
  const T norm = from_real<T>(magnitude(Held::from_row(b, 0)));
  SHOAL_UNROLL
  for (int r = 0; r < Held::slots; ++r) b[r] = Held::number(r) == n ? norm : T{};
  return b;
}

}  // namespace shoal::device
