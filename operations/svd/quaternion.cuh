// The nearest rotation to a real 3 x 3 matrix at its Level, with no iteration on the matrix.
//
// For the rotation U of a unit quaternion q, the trace of U' A is q' H q, with a symmetric H of order 4. So q
// is the eigenvector of H's largest eigenvalue. That is the largest root of a quartic, and inverse iteration
// then finds q. An answer is given only if that eigenvalue stands apart, and q leaves a residual of a few
// round-offs.
#pragma once

#include "base/rotation.cuh"
#include "base/team.cuh"

namespace shoal::device {

template <class Real>
class NearestRotation {
  using Matrix = Column<Real, 3>[3];

 public:
  // With Proper false, u is the nearest orthogonal matrix of either determinant. Returns whether it is found.
  template <bool Proper>
  SHOAL_DEVICE bool find(const Matrix& given, Matrix& u) {
    // At a norm of 1, no power of it leaves the range.
    const Real scale = rough_inverse_root(sum_of_squares(given) + squared(Level<Real>::tiny()));
    Matrix a;
    Matrix cofactors;
    each([&](int i, int j) { a[j][i] = given[j][i] * scale; });
    each([&](int i, int j) {
      const auto at = [&](int down, int across) { return a[(j + across) % 3][(i + down) % 3]; };
      cofactors[j][i] = combination(at(1, 1), at(2, 2), at(1, 2), -at(2, 1));
    });
    const Real minors = sum_of_squares(cofactors);
    const Real determinant = plus_product(combination(a[0][0], cofactors[0][0], a[0][1], cofactors[0][1]),
                                          a[0][2], cofactors[0][2]);
    const Real sign = Proper ? 1 : with_sign_of(Real{1}, determinant);
    // A wrong sign does no harm if the second value is large, as the third is then rounding error.
    const bool signed_well = Proper || minors > Real{1} / 32 || absolute(determinant) > 8 * eps();

    if constexpr (!Proper) each([&](int i, int j) { a[j][i] *= sign; });
    const bool apart = find_root(sum_of_squares(a), minors, determinant * sign);
    factor(a);
    SHOAL_UNROLL
    for (int step = 0; step < (sizeof(Real) == 4 ? 3 : 2); ++step) solve();
    const Real inverse = normal_reciprocal(dot(q_, q_));
    const bool found = is_eigenvector(inverse);
    make_rotation(inverse * sign, sign, u);
    return signed_well && apart && found;
  }

 private:
  static SHOAL_DEVICE Real eps() { return power_of_two<Real>(-Format<Real>::digits); }

  template <class Visit>
  static SHOAL_DEVICE void each(Visit visit) {
    SHOAL_UNROLL
    for (int e = 0; e < 9; ++e) visit(e % 3, e / 3);
  }

  static SHOAL_DEVICE Real sum_of_squares(const Matrix& a) {
    Real sum = 0;
    each([&](int i, int j) { sum = plus_product(sum, a[j][i], a[j][i]); });
    return sum;
  }

  static SHOAL_DEVICE Real dot(const Real (&x)[4], const Real (&y)[4]) {
    return plus_product(plus_product(combination(x[0], y[0], x[1], y[1]), x[2], y[2]), x[3], y[3]);
  }

  // Laguerre's method for (x^2 - squares)^2 - 8 determinant x - 4 minors, from above. The slope at the root
  // is the product of its distances from the others.
  SHOAL_DEVICE bool find_root(Real squares, Real minors, Real determinant) {
    const auto rough_root = [](Real x) { return x * rough_inverse_root(x + eps()); };
    Real x = rough_root(plus_product(squares, Real{2}, rough_root(3 * minors))) * Real{1.001};
    Real slope = 0;
    SHOAL_UNROLL
    for (int step = 0; step < (sizeof(Real) == 4 ? 4 : 5); ++step) {
      const Real excess = plus_product(-squares, x, x);
      const Real quarter =
          minus_product(minus_product(excess * excess * Real{0.25}, 2 * determinant, x), minors, Real{1});
      slope = minus_product(x * excess, Real{2}, determinant);
      const Real bend = plus_product(excess, 2 * x, x);
      const Real sum = slope + rough_root(absolute(combination(9 * slope, slope, -12 * quarter, bend)));
      x = minus_product(x, 4 * quarter, squared(rough_inverse_root(sum)));
    }
    // Past what rounding can have taken from the root.
    shift_ = plus_product(x, 8 * eps(), squared(rough_inverse_root(slope)));
    return slope > Real{1} / 256;
  }

  // shift - H = L D L', which needs no pivoting as it is positive definite.
  SHOAL_DEVICE void factor(const Matrix& a) {
    SHOAL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      m_[i + 1][i + 1] = shift_ - a[i][i] + (a[j][j] + a[k][k]);
      m_[i + 1][0] = m_[0][i + 1] = a[k][j] - a[j][k];
      m_[j + 1][k + 1] = m_[k + 1][j + 1] = -(a[j][k] + a[k][j]);
    }
    m_[0][0] = shift_ - a[0][0] - (a[1][1] + a[2][2]);
    Real rest[4][4];
    SHOAL_UNROLL
    for (int e = 0; e < 16; ++e) rest[e / 4][e % 4] = m_[e / 4][e % 4];
    SHOAL_UNROLL
    for (int k = 0; k < 4; ++k) {
      l_[k][k] = normal_reciprocal(rest[k][k]);
      SHOAL_UNROLL
      for (int i = k + 1; i < 4; ++i) {
        l_[i][k] = rest[i][k] * l_[k][k];
        SHOAL_UNROLL
        for (int j = k + 1; j <= i; ++j) rest[i][j] = minus_product(rest[i][j], l_[i][k], rest[j][k]);
      }
    }
  }

  // Each solve may multiply the length by 1 / eps.
  SHOAL_DEVICE void solve() {
    SHOAL_UNROLL
    for (int i = 1; i < 4; ++i) {
      SHOAL_UNROLL
      for (int k = 0; k < i; ++k) q_[i] = minus_product(q_[i], l_[i][k], q_[k]);
    }
    SHOAL_UNROLL
    for (int k = 3; k >= 0; --k) {
      q_[k] *= l_[k][k];
      SHOAL_UNROLL
      for (int i = k + 1; i < 4; ++i) q_[k] = minus_product(q_[k], l_[i][k], q_[i]);
    }
  }

  // `inverse` is one over the square of q's length.
  SHOAL_DEVICE bool is_eigenvector(Real inverse) const {
    Real product[4];
    SHOAL_UNROLL
    for (int i = 0; i < 4; ++i) product[i] = dot(m_[i], q_);
    const Real value = dot(product, q_) * inverse;
    SHOAL_UNROLL
    for (int i = 0; i < 4; ++i) product[i] = minus_product(product[i], value, q_[i]);
    // The other eigenvalues are further from the shift than this.
    return dot(product, product) * inverse <= 64 * eps() * eps() && absolute(value) < Real{1} / 1024;
  }

  // `weight` is the sign over the square of q's length.
  SHOAL_DEVICE void make_rotation(Real weight, Real sign, Matrix& u) const {
    SHOAL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      const Real symmetric = q_[j + 1] * q_[k + 1];
      u[i][i] = minus_product(sign, 2 * weight, combination(q_[j + 1], q_[j + 1], q_[k + 1], q_[k + 1]));
      u[j][k] = 2 * weight * plus_product(symmetric, q_[0], q_[i + 1]);
      u[k][j] = 2 * weight * minus_product(symmetric, q_[0], q_[i + 1]);
    }
  }

  Real shift_;
  Real m_[4][4];
  Real l_[4][4];  // with the reciprocals of D
  // No rotation that is likely to be asked for is orthogonal to this start.
  Real q_[4] = {Real{0x1.7p-48}, Real{0x1.0dp-48}, Real{-0x1.31p-49}, Real{0x1.a3p-50}};
};

}  // namespace shoal::device
