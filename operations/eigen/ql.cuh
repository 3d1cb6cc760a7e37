// The QL iteration on a real tridiagonal matrix at its Level, with the diagonal d and the entries e beside
// it.
#pragma once

#include "base/order.cuh"
#include "base/rotation.cuh"

namespace shoal::device {

// One sweep, from the last row up to the first unfinished one. Its shift is explicit and so survives zeros in
// e, which it therefore never looks for.
template <class Real>
class QlSweep {
 public:
  // From the first unfinished rows [p g; g q].
  SHOAL_DEVICE QlSweep(Real p, Real q, Real g, Real last_d)
      : shift_(wilkinson_shift(p, q, g)), pivot_(last_d - shift_) {}

  // From d and e of row i, gives those of row i + 1, and the rotation of the vectors' columns i and i + 1.
  SHOAL_DEVICE Rotation<Real> step(Real d, Real e, Real& next_d, Real& next_e) {
    const Real bulge = last_.c * e;
    const Real below = plus_product(shift_, last_.c, pivot_);
    const Real sine = last_.s;
    Real length;
    last_ = Rotation<Real>::clearing(pivot_, e, length);
    d -= shift_;
    pivot_ = combination(d, last_.c, bulge, -last_.s);
    next_d = plus_product(below, last_.s, combination(bulge, last_.c, d, last_.s));
    next_e = sine * length;
    return last_;
  }

  // Those of the first unfinished row.
  SHOAL_DEVICE void finish(Real& d, Real& e) const {
    d = plus_product(shift_, last_.c, pivot_);
    e = last_.s * pivot_;
  }

 private:
  Real shift_;
  Real pivot_;
  Rotation<Real> last_{1, 0};
};

// Several threads that each repeat the iteration, for their own rows of the vectors. at(band, i) is a real
// number in shared memory. A sweep reads one copy of d and e and writes the other, so the threads need a
// barrier only after it.
template <int N, class Real, class At>
class SharedQl {
 public:
  static constexpr int bands = 5;

  // Just one of the threads `writes`.
  SHOAL_DEVICE SharedQl(At at, bool writes, const Level<Real>& level)
      : at_(at), writes_(writes), finite_(level.finite()) {}

  SHOAL_DEVICE Real& d(int i) const { return at_(copy_, i); }
  SHOAL_DEVICE Real& e(int i) const { return at_(2 + copy_, i); }
  // Complete after the barrier that follows the last deflate().
  SHOAL_DEVICE Real& value(int i) const { return at_(bands - 1, i); }

  // Sets aside the values that have converged. Returns whether to sweep.
  SHOAL_DEVICE bool deflate() {
    for (; first_ < N && (first_ == N - 1 || Level<Real>::is_negligible(e(first_))); ++first_) {
      if (writes_) value(first_) = d(first_);
    }
    return finite_ && first_ < N && sweeps_ < most_sweeps * N;
  }

  // Calls rotate(i, rotation), where i is a constant.
  template <class Rotate>
  SHOAL_DEVICE void sweep(Rotate rotate) {
    if constexpr (N > 1) {
      QlSweep<Real> ql(d(first_), d(first_ + 1), e(first_), d(N - 1));
      Real new_d;
      Real new_e;
      // A step's loads come before the last one's stores, which the compiler could not move them past.
      Real coming_d = d(N - 2);
      Real coming_e = e(N - 2);
      SHOAL_UNROLL
      for (int i = N - 2; i >= 0; --i) {
        if (i < first_) break;
        const Rotation<Real> rotation = ql.step(coming_d, coming_e, new_d, new_e);
        coming_d = d(larger(i - 1, 0));
        coming_e = e(larger(i - 1, 0));
        write(i + 1, new_d, new_e);
        rotate(i, rotation);
      }
      ql.finish(new_d, new_e);
      write(first_, new_d, new_e);
      copy_ ^= 1;
      ++sweeps_;
    }
  }

  SHOAL_DEVICE int info() const { return finite_ && first_ < N ? first_ + 1 : 0; }
  SHOAL_DEVICE bool failed() const { return !finite_ || first_ < N; }

  SHOAL_DEVICE int place_of(int j) const {
    return failed() ? j : place_in_order<N>([&](int i) { return value(i); }, j);
  }

 private:
  SHOAL_DEVICE void write(int i, Real new_d, Real new_e) const {
    if (!writes_) return;
    at_(1 - copy_, i) = new_d;
    at_(3 - copy_, i) = new_e;
  }

  At at_;
  bool writes_;
  bool finite_;
  int copy_ = 0;
  int first_ = 0;
  int sweeps_ = 0;
};

}  // namespace shoal::device
