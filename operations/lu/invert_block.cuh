// inv(L U) by a block, K::inverse_rows rows at a time. As in lu/invert.cuh, each row is a transposed solve.
// The factors must be in LAPACK's order.
#pragma once

#include "block/rhs.cuh"
#include "block/substitution.cuh"
#include "lu/rcond.cuh"
#include "operands/op.cuh"

namespace shoal::device {

// A thread adds up the magnitudes of whole columns. Those of the padding do not count.
template <class K>
class ColumnSums {
  using Real = RealOf<typename K::Element>;
  static constexpr int slots = (K::n + K::threads - 1) / K::threads;

 public:
  SHOAL_DEVICE ColumnSums(const Block<K>& block, const Arguments& arguments)
      : block_(block), order_(own_order<K>(arguments)) {}

  template <class Matrix>
  SHOAL_DEVICE void add(const Matrix& matrix, int first_row, int end_row) {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      const int j = r * K::threads + block_.thread;
      SHOAL_UNROLL_BY(8)
      for (int i = first_row; j < order_ && i < end_row; ++i) sums_[r] += magnitude(matrix.load(i, j));
    }
  }

  // For every thread. Is a barrier too.
  SHOAL_DEVICE Real norm() const {
    Real* const norms = block_.template region<typename K::Norms, Real[Block<K>::warps]>();
    Real norm = 0;
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) norm = larger_norm(norm, sums_[r]);
    norm = largest_norm<Warp>(norm);
    if (block_.lane == 0) norms[block_.warp] = norm;
    Block<K>::barrier();
    return largest_norm<Warp>(norms[block_.lane % Block<K>::warps]);
  }

 private:
  const Block<K>& block_;
  int order_;
  Real sums_[slots] = {};
};

// Of a matrix that has yet to be factored. Costs nothing without K::rcond.
template <class K>
SHOAL_DEVICE Condition<RealOf<typename K::Element>> condition_of(const Block<K>& block,
                                                                 const Arguments& arguments) {
  if constexpr (K::rcond) {
    ColumnSums<K> sums(block, arguments);
    sums.add(own_matrix<K>(arguments), 0, K::n);
    return {sums.norm()};
  } else {
    return {};
  }
}

// Calls use(strip) with each run of the rows of scale inv(L U), as the strip's columns. With K::rcond,
// returns the norm of the whole.
template <class K, class Factors, class Real, class Use>
SHOAL_DEVICE Real invert(const Block<K>& block, const Arguments& arguments, const Factors& factors,
                         Real scale, Use use) {
  using T = typename K::Element;
  using Rows = Strip<K, K::inverse_rows>;
  const Applied<Op::transpose, Factors> transposed{factors};
  const auto diagonal = share_diagonal(block, transposed, divisors_in<typename K::InverseDiagonal>(block));
  [[maybe_unused]] ColumnSums<K> sums(block, arguments);
  SHOAL_UNROLL_BY(1)
  for (int first = 0; first < K::n; first += K::inverse_rows) {
    const auto strip = Rows::at(block, on_chip<K> ? K::n : 0, first, smaller(first + K::inverse_rows, K::n));
    for_each_entry<false>(block, strip, [&](int i, int j, int di, int dj) {
      strip.from(i, j).entry(di, dj) = i + di == j + dj ? from_real<T>(scale) : T{};
    });
    Block<K>::barrier();
    // The panels before `first` would meet only zeros.
    substitute_down(block, transposed, diagonal, NoExchanges{}, strip, first);
    substitute_up(block, transposed, UnitDiagonal{}, strip);
    if constexpr (K::rcond) sums.add(Applied<Op::transpose, Rows>{strip}, strip.first, strip.end);
    use(strip);
    Block<K>::barrier();
  }
  if constexpr (K::rcond) {
    return sums.norm();
  } else {
    return 0;
  }
}

}  // namespace shoal::device
