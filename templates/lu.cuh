// LU with partial pivoting, right-looking, of a matrix in a team's registers.
#pragma once

#include "labelled_rows.cuh"
#include "rows.cuh"

namespace shoal::device {

template <int N, int Lanes, bool LapackOrder>
struct PivotingRows {
  using Type = LabelledRows<N, Team<Lanes>, LapackOrder>;
};
template <int N, bool LapackOrder>
struct PivotingRows<N, 1, LapackOrder> {
  using Type = SwappedRows<N>;
};

// Carried columns follow the matrix's own and take part in the elimination, which is their forward
// substitution. L is then needed only by those who store it.
template <class K, int Carried>
struct Lu {
  using T = typename K::Element;
  using Rows = typename PivotingRows<K::n, K::lanes, K::writes_factors>::Type;
  using Entries = Column<T, Rows::slots>;
  static constexpr bool keeps_l = K::writes_factors || Carried == 0;

  // Returns LAPACK's info.
  SHOAL_DEVICE int factor() {
    SHOAL_UNROLL
    for (int k = 0; k < K::n; ++k) {
      rows.exchange(k, a);
      const T pivot = rows.share(k, a[k]);
      // Under a zero pivot the whole column is zero. Stored factors must stay finite.
      const Divisor<T> divisor(K::writes_factors && is_zero(pivot) ? one<T>() : pivot);
      Entries l;
      SHOAL_UNROLL
      for (int r = 0; r < Rows::slots; ++r) {
        if (rows.at(r, k)) diagonal[r] = pivot;
        l[r] = rows.below(r, k) ? a[k][r] / divisor : T{};
        if (keeps_l && rows.below(r, k)) a[k][r] = l[r];
      }
      SHOAL_UNROLL
      for (int j = 0; j < K::n + Carried; ++j) {
        if (j > k && k < K::n - 1) eliminate(k, l, a[j]);
      }
    }
    return first_zero_pivot();
  }

  Rows rows;
  Entries a[K::n + Carried];
  Entries diagonal{};

 private:
  SHOAL_DEVICE void eliminate(int k, const Entries& l, Entries& column) const {
    const T u = rows.share(k, column);
    SHOAL_UNROLL
    for (int r = 0; r < Rows::slots; ++r) {
      if (Rows::may_be_below(r, k)) column[r] = minus_product(column[r], l[r], u);
    }
  }

  SHOAL_DEVICE int first_zero_pivot() const {
    unsigned from_end = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Rows::slots; ++r) {
      const unsigned mine = rows.holds(r) && is_zero(diagonal[r]) ? K::n - rows.position(r) : 0;
      from_end = larger(from_end, mine);
    }
    from_end = Rows::Team::max(from_end);
    return from_end == 0 ? 0 : K::n + 1 - static_cast<int>(from_end);
  }
};

}  // namespace shoal::device
