// Golub and Kahan's method: reflections from both sides leave a real upper bidiagonal band, and the implicit
// QR iteration makes that diagonal.
#pragma once

#include "spectral/reduction.cuh"

namespace shoal::device {

template <class K>
class ToBidiagonal : Reduction<K> {
  using Base = Reduction<K>;
  using Base::grid_, Base::group_, Base::n, Base::own_, Base::scratch_;
  using typename Base::Entries;
  using typename Base::Matrix;
  using typename Base::Real;
  using typename Base::T;
  using typename Base::Threads;
  using OfRow = LineReflection<K, K::across>;

 public:
  SHOAL_DEVICE ToBidiagonal(const Group<K>& group, const Threads& grid, int own) : Base(group, grid, own) {}

  SHOAL_DEVICE void reduce() {
    Matrix a(grid_, group_);
    this->template load<Op::none>(a);
    Threads::template in_stages<0, n>([&](int start, int k) { step(a, start, k); });
    if (grid_.member == 0) group_.progress(own_).negative = negative_;
    Threads::barrier();
  }

  // Calls store(i, j, entry) for the columns of the left reflections' product after the first n.
  template <class Store>
  SHOAL_DEVICE void send_further_columns(Store store) const {
    // More at a time would take long to compile.
    constexpr int together = n < 2 * K::across ? n : 2 * K::across;
    SHOAL_UNROLL_BY(1)
    for (int first = n; first < K::width; first += together) {
      Patch<K, K::m, together> z(grid_, group_);
      z.each_entry([&](int r, int c) { z(r, c) = pick(z.row(r) == first + z.column(c), one<T>(), T{}); });
      SHOAL_UNROLL_BY(1)
      for (int head = n - 1; head >= 0; --head)
        z.reflect(this->template kept_by_rows<K::m>(0, head, head), 0, 0);
      z.each_entry([&](int r, int c) {
        if (own_ < group_.count && z.has_row(r) && z.has_column(c) && first + z.column(c) < K::width)
          store(z.row(r), first + z.column(c), z(r, c));
      });
    }
  }

  // The first reflection on the right has its head in row 1. A square matrix has one code for both sides.
  SHOAL_DEVICE void form_bases() const {
    if constexpr (K::m == n) {
      SHOAL_UNROLL_BY(1)
      for (int side = 0; side < 2; ++side) this->template form_basis<n, 0, n - 1>(side, side);
    } else {
      this->template form_basis<K::m, 0, n>(0);
      Threads::barrier();
      this->template form_basis<n, 1, n - 1>(1);
    }
  }

 private:
  SHOAL_DEVICE void step(Matrix& a, int start, int k) {
    const auto left = this->clearing_column(a, scratch_.lines[0], start, k, k);
    const Real diagonal = this->template keep<K::m>(left, 0, k);
    negative_ ^= left.factor != 0;
    Real beside = 0;
    if (k < n - 1) {
      a.reflect(this->by_rows(left, start), start, start);
      const OfRow right = clearing_row(a, start, k);
      beside = this->template keep<n>(right, 1, k + 1);
      negative_ ^= right.factor != 0;
      if (k < n - 2) reflect_rows(a, right, start);
    }
    if (grid_.member != 0) return;
    group_.d(own_)[k] = diagonal;
    group_.e(own_)[k] = beside;
  }

  SHOAL_DEVICE OfRow clearing_row(Matrix& a, int start, int k) const {
    Line<K>& line = scratch_.lines[1];
    if (grid_.p == k % K::down) {
      Real squares = 0;
      a.each_column(start, [&](int c) {
        const T entry = line.entries[a.column(c)] = conjugate(a.in_row(start, k, c));
        if (OfRow::is_past(a.column(c), c * K::across, start, k + 1))
          squares = plus_real_product(squares, entry, entry);
      });
      line.squares[grid_.q] = squares;
    }
    Threads::barrier();
    return OfRow(line, start, k + 1);
  }

  SHOAL_DEVICE void reflect_rows(Matrix& a, const OfRow& reflection, int start) const {
    const auto of_u = [&](int c) { return reflection.unscaled(a.column(c), c * K::across); };
    Entries y{};
    a.each_column(start, [&](int c) {
      const T u = of_u(c);
      a.each_row(start, [&](int r) { y[r] = plus_product(y[r], a(r, c), u); });
    });
    Threads::sum_across(y, start / K::down);
    if constexpr (Threads::warps > 1) {
      if (grid_.q % (K::across / Threads::warps) == 0)
        a.each_row(start, [&](int r) { scratch_.sums[grid_.member / warp_lanes][a.row(r)] = y[r]; });
      Threads::barrier();
      a.each_row(start, [&](int r) { y[r] = scratch_.sums[0][a.row(r)]; });
      SHOAL_UNROLL_BY(Threads::warps > 2 ? 1 : 2)
      for (int warp = 1; warp < Threads::warps; ++warp)
        a.each_row(start, [&](int r) { y[r] = y[r] + scratch_.sums[warp][a.row(r)]; });
    }
    const Real weight = squared(reflection.factor);
    a.each_row(start, [&](int r) { y[r] = y[r] * weight; });
    a.each_column(start, [&](int c) {
      const Entries x = a.entries(start, c);
      const T u = conjugate(of_u(c));
      a.each_row(start, [&](int r) { a(r, c) = minus_product(x[r], y[r], u); });
    });
  }

  bool negative_ = false;
};

// One sweep, as spectral/iteration.cuh asks. It chases a bulge upwards, and has no branch:
//
//   A zero in e ends the bulge. The next step starts another, with the same shift.
//   A zero in d would swallow the shift, so it is moved away by much less than a rounding error.
template <class Real, int N>
class QrSweep {
 public:
  // Wilkinson's shift for B B'.
  SHOAL_DEVICE QrSweep(const Real* d, const Real* e, int first) : diagonal_(not_zero(d[N - 1])) {
    const Real top = combination(d[first], d[first], e[first], e[first]);
    const Real next = combination(d[first + 1], d[first + 1], e[first + 1], e[first + 1]);
    shift_ = wilkinson_shift(top, next, e[first] * d[first + 1]);
  }

  SHOAL_DEVICE void step(Real d, Real e, Real& next_d, Real& next_e, Rotation<Real>* turns) {
    Real pivot = starts_ ? plus_product(-shift_, diagonal_, diagonal_) : beside_;
    const Real bulge = (starts_ ? diagonal_ * right_.c : right_.s) * e;
    beside_ = right_.c * e;
    d = not_zero(d);
    Real length;
    Rotation<Real> left;
    if constexpr (sizeof(Real) == 4) {
      left = Rotation<Real>::clearing(pivot, bulge, length);
      left.apply(beside_, diagonal_);
      right_ = Rotation<Real>::clearing(diagonal_, left.s * d, next_d);
    } else {
      // Doubles have the range to find the second rotation before the first is normalised.
      pivot += with_sign_of(power_of_two<Real>(-200), pivot);
      const Real square = combination(pivot, pivot, bulge, bulge);
      const Real inverse = inverse_root(square);
      right_ = Rotation<Real>::clearing(combination(pivot, diagonal_, bulge, beside_), bulge * d, next_d);
      left = {pivot * inverse, bulge * inverse};
      length = square * inverse;
      next_d *= inverse;
      beside_ = combination(beside_, left.c, diagonal_, -left.s);
    }
    next_e = starts_ ? 0 : length;
    diagonal_ = left.c * d;
    right_.apply(diagonal_, beside_);
    starts_ = rough_size(e) == 0;
    turns[0] = left;
    turns[1] = right_;
  }

  SHOAL_DEVICE void finish(Real& d, Real& e) const {
    d = diagonal_;
    e = beside_;
  }

 private:
  static SHOAL_DEVICE Real not_zero(Real d) {
    const Real least = power_of_two<Real>(Level<Real>::exponent - Format<Real>::digits - 4);
    return rough_size(d) < rough_size(least) ? least : d;
  }

  Real diagonal_;
  Real beside_ = 0;
  Real shift_;
  Rotation<Real> right_{1, 0};
  bool starts_ = true;
};

}  // namespace shoal::device
