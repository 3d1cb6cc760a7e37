// gelss by a block, with the contract of svd/sides.cuh. A band that clearly has full rank is not iterated on,
// but solved with as it is, unless the batch shares it.
#pragma once

#include "svd/block.cuh"
#include "svd/sides.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K>
struct GroupedGelss : GroupedSvd<K> {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Bases = GroupedSvd<K>;
  static constexpr int n = K::n;

  static SHOAL_DEVICE void reduce(const Group<K>& group, const Grid<K>& grid, int own) {
    Bases::reduce(group, grid, own);
    if (K::shares_matrix || grid.member != 0 || own >= group.count) return;
    const Real* const d = group.d(own);
    const Real* const e = group.e(own);
    Real squares = 0;
    Real inverse_squares = 0;
    Real above = 0;  // the square of a column of the inverse, times that of the diagonal, less 1
    SHOAL_UNROLL_BY(4)
    for (int j = 0; j < n; ++j) {
      const Real column = (above + 1) * normal_reciprocal(squared(d[j]) + squared(Level<Real>::tiny()));
      above = column * squared(e[j]);
      inverse_squares += column;
      squares += combination(d[j], d[j], e[j], e[j]);
    }
    Progress& progress = group.progress(own);
    if (Sides<K>(group.arguments, progress.system).has_full_rank(squares, inverse_squares))
      progress.iterates = false;
  }

  // A warp takes each system.
  static SHOAL_DEVICE void finish(const Group<K>& group) {
    const Index first = group.progress(0).system;
    const Index count = K::shares_matrix ? group.end() - first : group.count;
    SHOAL_UNROLL_BY(1)
    for (Index number = group.block.warp; number < count; number += Block<K>::warps) {
      const int own = K::shares_matrix ? 0 : static_cast<int>(number);
      const Index system = K::shares_matrix ? first + number : group.progress(own).system;
      const Sides<K> sides(group.arguments, system);
      const Real* const d = group.d(own);
      const Real largest = Bases::largest(d);
      const Real least = group.progress(own).iterates ? least_value<K>(group.arguments, system, largest) : 0;
      const bool failed = group.failed(own) || is_nan(least);
      int rank = 0;
      each_row<Short>([&](int /*slot*/, int j) { rank += absolute(d[j]) > least && !failed ? 1 : 0; });
      rank = Warp::sum(rank);
      if (group.block.lane == 0) {
        sides.send_rank(rank);
        if (K::shares_matrix && number > 0) report(group.arguments, system, group.progress(0).info);
      }
      SHOAL_UNROLL_BY(1)
      for (int column = 0; column < sides.count(); ++column) solve(group, own, sides, column, least, failed);
    }
  }

 private:
  using Short = Rows<n, Warp>;
  using Equations = Rows<Sides<K>::equations, Warp>;
  using Unknowns = Rows<Sides<K>::unknowns, Warp>;

  static SHOAL_DEVICE void solve(const Group<K>& group, int own, const Sides<K>& sides, int column,
                                 Real least, bool failed) {
    Column<T, Equations::slots> b{};
    unsigned size = 0;
    each_row<Equations>([&](int r, int i) { size = larger(size, rough_size(b[r] = sides.b(i, column))); });
    const Level<Real> level(Warp::max(size));
    each_row<Equations>([&](int r, int /*i*/) { b[r] = level.raise(b[r]); });
    failed |= !level.finite();

    // The band is upper bidiagonal, and for a wide matrix it is transposed. Column j of each basis is then
    // needed just once.
    const bool diagonal = group.progress(own).iterates;
    Column<T, Equations::slots> residual = b;
    Column<T, Unknowns::slots> x{};
    T last{};
    SHOAL_UNROLL_BY(Equations::slots + Unknowns::slots <= 8 && n >= 4 ? 4 : 1)
    for (int step = 0; step < n; ++step) {
      const int j = K::wide ? step : n - 1 - step;
      Column<T, Equations::slots> u{};
      T dot{};
      each_row<Equations>([&](int r, int i) {
        u[r] = Bases::template entry<Factor::u>(group, own, i, j);
        dot = plus_product(dot, conjugate(u[r]), b[r]);
      });
      dot = Warp::sum(dot);
      const Real d = group.d(own)[j];
      const bool counts = absolute(d) > least;
      if (!counts) dot = T{};
      each_row<Equations>([&](int r, int /*i*/) { residual[r] = minus_product(residual[r], u[r], dot); });
      const Real e = diagonal ? 0 : group.e(own)[K::wide ? larger(j - 1, 0) : j];
      last = plus_multiple(dot, last, -e) * normal_reciprocal(counts ? d : 1);
      each_row<Unknowns>([&](int r, int i) {
        x[r] = plus_product(x[r], Bases::template entry<Factor::v>(group, own, i, j), last);
      });
    }

    each_row<Unknowns>([&](int r, int i) {
      sides.x(i, column) = failed ? not_a_number<T>() : level.restore_quotient(x[r], group.level(own));
    });
    Real square = 0;
    each_row<Equations>(
        [&](int r, int /*i*/) { square = plus_real_product(square, residual[r], residual[r]); });
    square = Warp::sum(square);
    if (group.block.lane == 0) sides.send_residual(column, square, level, failed);
  }

  template <class Held, class Visit>
  static SHOAL_DEVICE void each_row(Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (Held::holds(r)) visit(r, Held::number(r));
    }
  }
};

template <class K>
SHOAL_DEVICE void gelss_block(const Arguments& arguments) {
  in_groups<K, GroupedGelss<K>>(arguments);
}

}  // namespace shoal::device
