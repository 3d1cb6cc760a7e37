// What makes a result of Gauss-Huard elimination doubtful. Each lane keeps its own verdict.
//
// - Growth: an entry of W in a pivot's column multiplies the rounding errors of later rows. Pivoting bounds
//   it only while the unit triangular factor is well conditioned.
// - Range: a pivot whose reciprocal would need scaling, or an x that is not finite. In single precision,
//   also a pivot or a column of x so small that the second half of a split number would underflow.
// - Cancellation: a pivot that has lost most of its digits. The matrix may be singular, which LU is to judge.
#pragma once

#include "base/division.cuh"
#include "base/scaling.cuh"
#include "block/block.cuh"
#include "lu/records.cuh"

namespace shoal::device {

template <class T>
class HuardGuard {
  using Real = RealOf<T>;
  using F = Format<Real>;
  using R = Posts<T>;
  static constexpr bool splits = sizeof(Real) == 4;
  static constexpr int growth_bits = 4;
  static constexpr unsigned most_growth = (F::bias + growth_bits) * F::exponent_unit;
  static constexpr unsigned least_split = (F::bias - 100) * F::exponent_unit;
  // A pivot is suspect this far below the largest multiplier of its row, and doubtful this far below the sum
  // of its terms. Real kinetics often have the first, but not the second.
  static constexpr int suspect_bits = splits ? 11 : 34;
  static constexpr int doubtful_bits = splits ? 15 : 38;

 public:
  SHOAL_DEVICE void see_growth(T w) { growth_ = with_size_of(growth_, w); }
  // Of row g, in lane 4 g + t.
  SHOAL_DEVICE void see_multiplier(T a) { multiplier_ = with_size_of(multiplier_, a); }

  // The lanes 4 g to 4 g + 3 have the sizes of the parts of a column of x.
  SHOAL_DEVICE void see_solution(unsigned size) {
    if constexpr (splits) size = Team<4>::max(size);
    doubts_ |= size >= 2 * F::bias * F::exponent_unit || (splits && size - 1 < least_split);
  }

  // After a panel. Returns whether a pivot is suspect, for the whole warp.
  SHOAL_DEVICE bool see_posts(R posts, int lane, int rows, bool scaled) {
    // There is no branch, so a lane past the last row judges that one again.
    const int g = smaller(lane / 4, rows - 1);
    const int first = lane % 4 * 2;
    const unsigned size = rank_of(pivot(posts, g)).high;
    bool suspect = false;
    T pair[2];
    posts.template load<2>(R::at(R::place(g), first), pair);
    SHOAL_UNROLL
    for (int e = 0; e < 2; ++e) {
      const int i = first + e;
      const unsigned other = rough_size(pivot(posts, smaller(i, rows - 1)));
      const unsigned unit = scaled ? F::bias * F::exponent_unit : other;
      const unsigned entry = rough_size(pair[e]);
      suspect |= other + suspect_bits * F::exponent_unit <= (i > g && i < rows ? entry : 0);
      doubts_ |= unit + growth_bits * F::exponent_unit < (i < g ? entry : 0);
    }
    doubts_ |= !in_reciprocal_range<T>(size) || (splits && size < least_split);
    suspect |= size + suspect_bits * F::exponent_unit <= (lane / 4 < rows ? multiplier_ : 0);
    multiplier_ = 0;
    return warp_any(suspect);
  }

  // The lanes 4 g to 4 g + 3 have the parts of the sum of pivot g's terms from earlier panels.
  SHOAL_DEVICE void judge_pivots(R posts, int lane, int rows, bool scaled, Real sum) {
    const int g = smaller(lane / 4, rows - 1);
    SHOAL_UNROLL_BY(1)
    for (int j = lane % 4; j < g; j += 4) {
      const Real unit = scaled ? 1 : normal_reciprocal(magnitude(pivot(posts, j)));
      sum += magnitude(posts.load(R::at(R::place(j), g))) *
             (magnitude(posts.load(R::at(R::place(g), j))) * unit);
    }
    doubts_ |= magnitude(pivot(posts, g)) < Team<4>::sum(sum) * power_of_two<Real>(-doubtful_bits);
  }

  // These are for the whole warp.
  SHOAL_DEVICE bool doubts() const { return warp_any(doubts_ || growth_ > most_growth); }
  SHOAL_DEVICE bool has_seen_growth() const { return warp_any(growth_ > most_growth); }

 private:
  static SHOAL_DEVICE T pivot(R posts, int j) { return posts.load(R::at(R::place(j), j)); }

  unsigned growth_ = 0;
  unsigned multiplier_ = 0;
  bool doubts_ = false;
};

}  // namespace shoal::device
