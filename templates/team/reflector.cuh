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

    Real squares = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (under(r, k)) squares += squared(column[r] * scale);
    }
    alpha = alpha * scale;
    const Real norm = square_root(Members::sum(squares) + squared(alpha));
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

  int k_;
  T tau_;
  Values v_;
};

}  // namespace shoal::device
