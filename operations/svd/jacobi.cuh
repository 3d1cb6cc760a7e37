// The scalar steps of the one-sided Jacobi method. It rotates pairs of a tall matrix's columns until all are
// orthogonal. Their norms are then the singular values, their directions U, and the rotations' product V.
#pragma once

#include "base/rotation.cuh"

namespace shoal::device {

constexpr int most_jacobi_sweeps = 60;

// What two of N columns need, from their squared norms and their product.
template <class T, int N>
struct PairTurn {
  using Real = RealOf<T>;

  SHOAL_DEVICE PairTurn(Real p, Real q, T product) {
    constexpr int digits = Format<Real>::digits;
    const Phased<T> g(product);
    // A number's high word is nearly its logarithm, so these compare squared cosines with powers of two.
    const auto is_oblique = [&](int exponent) {
      return high_word(g.modulus) * 2 > high_word(p) + high_word(q) + exponent * Format<Real>::exponent_unit;
    };
    // Rotating through rounding error alone would stir columns of equal norm, and slow the others down.
    const bool needed =
        is_oblique(5 - 2 * digits) && !is_negligible_square(p, 0) && !is_negligible_square(q, 0);
    const auto found = Rotation<Real>::jacobi(p, q, g.modulus, move);
    rotation = {needed ? found.c : 1, needed ? found.s : 0};
    phase = needed ? conjugate(g.unit) : one<T>();
    move = needed ? move : 0;
    // Small cosines that are rotated through small angles leave only their products behind.
    constexpr int small = -digits - (N <= 4 ? 0 : N <= 16 ? 2 : 4);
    rough =
        (needed & is_oblique(small)) | (rough_size(rotation.s) > rough_size(power_of_two<Real>(small / 2)));
  }

  // Of a norm, times two to `slack`. An update may have made it negative.
  static SHOAL_DEVICE bool is_negligible_square(Real square, int slack) {
    const Real limit = power_of_two<Real>(2 * (Level<Real>::exponent + 1 - Format<Real>::digits + slack));
    return static_cast<int>(high_word(square)) <= static_cast<int>(high_word(limit));
  }

  Rotation<Real> rotation;
  T phase;     // by which the second column is multiplied first
  Real move;   // from the first squared norm to the second
  bool rough;  // another sweep must follow
};

template <class T>
SHOAL_DEVICE void turn_pair(const Rotation<RealOf<T>>& rotation, [[maybe_unused]] T phase, T& x, T& y) {
  if constexpr (Parts<T>::count == 2) y = y * phase;
  rotation.apply(x, y);
}

// A column that the sweeps may have passed over has no direction, and its `inverse` is 0.
template <class Real>
struct ColumnNorm {
  SHOAL_DEVICE explicit ColumnNorm(Real square)
      : inverse(inverse_root(square + squared(Level<Real>::tiny()))) {
    const Real near = square * inverse;
    norm = plus_product(near, minus_product(square, near, near), inverse * Real{0.5});
    if (PairTurn<Real, 1>::is_negligible_square(square, 1)) inverse = 0;
  }

  Real inverse;
  Real norm;
};

// A missing column of U starts from the row in which the others have the least weight. That row has the
// largest of these keys, and is its low bits.
constexpr unsigned emptiness_rows = 511;
template <class Real>
SHOAL_DEVICE unsigned emptiness(Real weight, int row) {
  return (~high_word(weight + 1) & ~emptiness_rows) | row;
}

// Eliminating an orthogonal matrix's first row and column with this divisor leaves another, whose determinant
// is the first one's times the sign of the pivot.
template <class Real>
SHOAL_DEVICE Real orthogonal_reciprocal(Real pivot, bool& negative) {
  negative ^= (high_word(pivot) & sign_bit) != 0;
  return normal_reciprocal(pivot + with_sign_of(Real{1}, pivot));
}

}  // namespace shoal::device
