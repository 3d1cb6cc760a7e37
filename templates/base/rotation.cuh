// Rotations and reflections, for iterations that are accurate relative to a matrix's norm.
//
// The matrix is first brought to a fixed level. After that no square overflows, one constant says what is
// negligible, and neither a division nor a square root is needed.
#pragma once

#include "base/scaling.cuh"

namespace shoal::device {

template <class Real>
class Level {
  using F = Format<Real>;

 public:
  static constexpr int exponent = 16;  // of the largest entry

  // From the largest rough_size of the matrix.
  SHOAL_DEVICE explicit Level(unsigned size)
      : own_(exponent_of<Real>(size)), finite_(size / F::exponent_unit <= 2 * F::bias) {}

  SHOAL_DEVICE bool finite() const { return finite_; }

  // In two steps, as their product may be out of range.
  template <class T>
  SHOAL_DEVICE T raise(T x) const {
    return x * power_of_two<Real>(-own_) * power_of_two<Real>(exponent);
  }
  template <class T>
  SHOAL_DEVICE T restore(T x) const {
    return x * power_of_two<Real>(-exponent) * power_of_two<Real>(own_);
  }
  // Of the inverse of a matrix that was raised.
  template <class T>
  SHOAL_DEVICE T restore_inverse(T x) const {
    return x * power_of_two<Real>(exponent) * power_of_two<Real>(-own_);
  }

  // Of a quotient of this and another that was raised.
  template <class T>
  SHOAL_DEVICE T restore_quotient(T x, const Level& divisor) const {
    const int half = (own_ - divisor.own_) / 2;
    return x * power_of_two<Real>(half) * power_of_two<Real>(own_ - divisor.own_ - half);
  }

  // Comparing the words keeps this off the floating-point pipes.
  static SHOAL_DEVICE bool is_negligible(Real x) {
    return rough_size(x) <= rough_size(power_of_two<Real>(exponent + 1 - F::digits));
  }

  // Far below what is negligible, and yet its square is normal.
  static SHOAL_DEVICE Real tiny() { return power_of_two<Real>(8 - F::bias / 2); }

 private:
  int own_;
  bool finite_;
};

// Of an iteration on a band: for each value, on average, as in LAPACK.
constexpr int most_sweeps = 30;

// 1 / sqrt(x) to about an ulp, for a normal x.
template <class Real>
SHOAL_DEVICE Real inverse_root(Real x) {
  const Real seed = rough_inverse_root(x);
  const Real error = fused_multiply_add(-x * seed, seed, Real{1});
  const Real weight = sizeof(Real) == 4 ? Real{0.5} : fused_multiply_add(Real{0.375}, error, Real{0.5});
  return fused_multiply_add(seed * error, weight, seed);
}

// Rules out 0 / 0 with no branch.
template <class Real>
SHOAL_DEVICE Real away_from_zero(Real x) {
  return x + with_sign_of(Level<Real>::tiny(), x);
}

// x a + y b, for real a and b.
template <class Real>
SHOAL_DEVICE Real combination(Real x, Real a, Real y, Real b) {
  return fused_multiply_add(x, a, y * b);
}
template <class Real>
SHOAL_DEVICE Complex<Real> combination(Complex<Real> x, Real a, Complex<Real> y, Real b) {
  return {combination(x.re, a, y.re, b), combination(x.im, a, y.im, b)};
}

template <class Real>
struct Rotation {
  Real c;
  Real s;

  // The one that takes (f, g) to (length, 0), when it is applied from the left.
  static SHOAL_DEVICE Rotation clearing(Real f, Real g, Real& length) {
    f = away_from_zero(f);
    const Real square = combination(f, f, g, g);
    const Real inverse = inverse_root(square);
    length = square * inverse;
    return {f * inverse, g * inverse};
  }

  // The smaller of those that make [p g; g q] diagonal. The diagonal becomes p - move and q + move.
  static SHOAL_DEVICE Rotation jacobi(Real p, Real q, Real g, Real& move) {
    const Real gap = away_from_zero((q - p) * Real{0.5});
    const Real half = with_sign_of(Real{0.5}, gap) * inverse_root(combination(gap, gap, g, g));
    const Real cosine_squared = fused_multiply_add(gap, half, Real{0.5});
    const Real secant = inverse_root(cosine_squared);
    const Real sine = g * half * secant;
    move = sine * secant * g;
    return {cosine_squared * secant, sine};
  }

  // To the entries of two columns in one row.
  template <class T>
  SHOAL_DEVICE void apply(T& x, T& y) const {
    const T old = x;
    x = combination(old, c, y, -s);
    y = combination(old, s, y, c);
  }
};

// The eigenvalue of [p g; g q] that is nearer to p. Its distance from p has about 20 bits, which slows no
// iteration by much.
template <class Real>
SHOAL_DEVICE Real wilkinson_shift(Real p, Real q, Real g) {
  const Real gap = (q - p) * Real{0.5};
  const Real square = fused_multiply_add(gap, gap, fused_multiply_add(g, g, squared(Level<Real>::tiny())));
  const Real ratio =
      g * rough_inverse_root(fused_multiply_add(square, rough_inverse_root(square), absolute(gap)));
  return fused_multiply_add(-absolute(ratio), with_sign_of(ratio, gap), p);
}

// x = modulus unit, where a real modulus keeps its sign. One that is tiny counts as zero.
template <class T>
struct Phased {
  SHOAL_DEVICE explicit Phased(T x) {
    if constexpr (Parts<T>::count == 1) {
      modulus = x;
    } else if (const auto square = squared(x); square > squared(Level<RealOf<T>>::tiny())) {
      const auto inverse = inverse_root(square);
      modulus = square * inverse;
      unit = x * inverse;
    }
  }

  RealOf<T> modulus = 0;
  T unit = one<T>();
};

// Makes a reduction's next entry real. The vectors' next column must then be multiplied by `phase`.
template <class T>
SHOAL_DEVICE RealOf<T> made_real(T beta, T& phase) {
  const Phased<T> parts(beta);
  phase = phase * parts.unit;
  return parts.modulus;
}

// I - u u' takes a column (alpha, rest) to (beta, 0), where u = (first, rest factor). If the rest is tiny, u
// is 0.
template <class T>
struct Reflection {
  using Real = RealOf<T>;

  SHOAL_DEVICE Reflection(T alpha, Real rest_squared) {
    const Phased<T> head(alpha);
    const Real square = fused_multiply_add(head.modulus, head.modulus, rest_squared);
    const Real norm = with_sign_of(square * inverse_root(square), head.modulus);
    const bool needed = rest_squared > squared(Level<Real>::tiny());
    factor = needed ? inverse_root(fused_multiply_add(head.modulus, norm, square)) : 0;
    first = head.unit * (needed ? (head.modulus + norm) * factor : 0);
    beta = needed ? head.unit * -norm : alpha;
  }

  T beta;
  T first;
  Real factor;
};

}  // namespace shoal::device
