// Householder's H = I - tau v v', with LAPACK's choice of signs, for columns that a team holds. v is zero
// above row k and one in it. k need not be a constant, but if it is, finished slots drop out.
#pragma once

#include "base/division.cuh"
#include "base/scaling.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class Held, class T>
class Reflector {
  using Real = RealOf<T>;
  using Members = typename Held::Team;
  using Values = Column<T, Held::slots>;

 public:
  // From a column as annihilate() leaves it.
  SHOAL_DEVICE Reflector(const Values& column, int k, T tau) : k_(k), tau_(tau) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r)
      v_[r] = under(r, k) ? column[r] : Held::is_row(r, k) ? one<T>() : T{};
  }

  // Finds the H' that clears the column under row k, whose entry is alpha. Leaves the real entry of R in that
  // row and v under it, and returns tau.
  static SHOAL_DEVICE T annihilate(Values& column, int k, T alpha) {
    unsigned size = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) size = larger(size, under(r, k) ? size_of(column[r]) : 0);
    size = Members::max(size);
    const bool done = size == 0 && is_real(alpha);
    const int exponent = exponent_of<Real>(larger(size, size_of(alpha)));
    const Real scale = power_of_two<Real>(-exponent);
    return leave(column, k, alpha * scale, sum_of_squares(column, k, scale), exponent, done);
  }

  // The same for a team that is a whole warp. It seldom needs to scale, and first sees whether it must.
  static SHOAL_DEVICE T annihilate_in_warp(Values& column, int k, T alpha) {
    using F = Format<Real>;
    constexpr unsigned reach = F::bias / 2 * F::exponent_unit;
    constexpr unsigned unit = F::bias * F::exponent_unit;
    const Real squares = sum_of_squares(column, k, 1);
    if (warp_any(high_word(squares) - (unit - reach) >= 2 * reach || size_of(alpha) >= unit + reach / 2))
      return annihilate(column, k, alpha);
    return leave(column, k, alpha, squares, 0, false);
  }

  // column = H' column
  SHOAL_DEVICE void apply(Values& column) const {
    T dot{};
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (r >= k_ / Members::lanes) dot = plus_product(dot, conjugate(v_[r]), column[r]);
    }
    dot = conjugate(tau_) * Members::sum(dot);
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (r >= k_ / Members::lanes) column[r] = minus_product(column[r], v_[r], dot);
    }
  }

  // The same for the columns from First on. Their sums share their shuffles.
  template <int First, int Count>
  SHOAL_DEVICE void apply_from(Values (&columns)[Count]) const {
    constexpr int sums = Count - First > 4 ? 8 : Count - First > 2 ? 4 : Count - First;
    if constexpr (sums > 0) {
      T dots[sums] = {};
      const auto for_each_entry = [&](auto visit) {
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r) {
          if (r < k_ / Members::lanes) continue;
          SHOAL_UNROLL
          for (int j = First; j < Count; ++j) visit(columns[j][r], v_[r], dots[j - First]);
        }
      };
      for_each_entry([](T entry, T v, T& dot) { dot = plus_product(dot, conjugate(v), entry); });
      const T apart = conjugate(tau_) * Members::sum_apart(dots);
      SHOAL_UNROLL
      for (int j = First; j < Count; ++j)
        dots[j - First] = Members::template sum_number<sums>(apart, j - First);
      for_each_entry([](T& entry, T v, T dot) { entry = minus_product(entry, v, dot); });
    }
  }

 private:
  static SHOAL_DEVICE bool under(int r, int k) { return Held::holds(r) && Held::below(r, k); }

  static SHOAL_DEVICE Real sum_of_squares(const Values& column, int k, Real scale) {
    Real squares = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (under(r, k)) squares += squared(column[r] * scale);
    }
    return Members::sum(squares);
  }

  // `alpha` and `squares` are those of the column over two to the exponent. One that is `done` stays as it
  // is.
  static SHOAL_DEVICE T leave(Values& column, int k, T alpha, Real squares, int exponent, bool done) {
    const Real scale = power_of_two<Real>(-exponent);
    const Real norm = square_root(squares + squared(alpha));
    const Real beta = (high_word(real_part(alpha)) & sign_bit) != 0 ? norm : -norm;
    const T gap = alpha + from_real<T>(-beta);
    const T reciprocal = reciprocal_in_range(gap);
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (!done && under(r, k)) column[r] = column[r] * scale * reciprocal;
      if (!done && Held::is_row(r, k)) column[r] = from_real<T>(beta * power_of_two<Real>(exponent));
    }
    return done ? T{} : gap * normal_reciprocal(-beta);
  }

  int k_;
  T tau_;
  Values v_;
};

}  // namespace shoal::device
