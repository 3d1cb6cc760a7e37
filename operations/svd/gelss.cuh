// gelss by a team, with the contract of svd/sides.cuh. It factors the tall matrix as Q R, and goes on to the
// singular values only if R leaves the rank in doubt. A matrix that the batch shares goes there at once.
#pragma once

#include "svd/team.cuh"
#include "svd/team_qr.cuh"

namespace shoal::device {

template <class K>
class TeamGelss {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Members = Team<K::lanes>;
  using Equations = Rows<Sides<K>::equations, Members>;
  using Unknowns = Rows<Sides<K>::unknowns, Members>;
  using Given = Column<T, Equations::slots>;
  using Found = Column<T, Unknowns::slots>;
  static constexpr int n = K::n;

 public:
  SHOAL_DEVICE explicit TeamGelss(const Arguments& arguments) : arguments_(arguments), share_(arguments) {}

  SHOAL_DEVICE void run() {
    const bool in_doubt = K::shares_matrix || by_qr();
    if (Members::must_detour(in_doubt)) by_singular_values(in_doubt);
  }

 private:
  SHOAL_DEVICE Sides<K> sides() const { return {arguments_, share_.own_system()}; }

  // Returns whether it has left the system unsolved.
  SHOAL_DEVICE bool by_qr() const {
    TeamQr<K> qr;
    const Given first = load(Share<K>::slice());
    form_matrix(share_, arguments_, qr.a);
    const Level<Real> level = bring_to_level<K>(qr.a);
    qr.factor();
    const bool matters = level.finite() && share_.live();
    const bool in_doubt = !qr.has_full_rank(sides(), matters) && matters;
    solve_all(first, level, !in_doubt, level.finite() ? n : -1, 0, [&](const Given& b, Found& x) {
      if constexpr (K::wide) {
        return qr.solve_wide(b, x);
      } else {
        return qr.solve_tall(b, x);
      }
    });
    return in_doubt;
  }

  SHOAL_DEVICE void by_singular_values(bool wanted) {
    TeamJacobi<K> svd;
    load_columns<K, n>(MatrixAccess<K>(share_, arguments_.operands[K::At::a]), RowsOf<K>::in_order(), svd.b);
    const Level<Real> level = bring_to_level<K>(svd.b);
    const int info = svd.solve(wanted && level.finite());
    do {
      const Real least = least_value<K>(arguments_, share_.own_system(), svd.largest());
      int rank = 0;
      SHOAL_UNROLL
      for (int j = 0; j < n; ++j) rank += svd.values[j] > least ? 1 : 0;
      const bool failed = info != 0 || !level.finite() || is_nan(least);
      solve_all(load(Share<K>::slice()), level, wanted, failed ? -1 : rank, info,
                [&](const Given& b, Found& x) { return solve(svd, least, b, x); });
    } while (share_.next(arguments_));
  }

  // Returns the residual's square.
  static SHOAL_DEVICE Real solve(const TeamJacobi<K>& svd, Real least, Given b, Found& x) {
    x = {};
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) {
      T dot{};
      SHOAL_UNROLL
      for (int r = 0; r < Equations::slots; ++r)
        dot = plus_product(dot, conjugate(entry_of<Factor::u>(svd, r, j)), b[r]);
      dot = Members::sum(dot);
      if (svd.values[j] <= least) continue;
      SHOAL_UNROLL
      for (int r = 0; r < Equations::slots; ++r)
        b[r] = minus_product(b[r], entry_of<Factor::u>(svd, r, j), dot);
      dot = dot * normal_reciprocal(svd.values[j]);
      SHOAL_UNROLL
      for (int r = 0; r < Unknowns::slots; ++r)
        x[r] = plus_product(x[r], entry_of<Factor::v>(svd, r, j), dot);
    }
    Real square = 0;
    SHOAL_UNROLL
    for (int r = 0; r < Equations::slots; ++r) square = plus_real_product(square, b[r], b[r]);
    return Members::sum(square);
  }

  SHOAL_DEVICE Given load(Index column) const {
    Given b;
    SHOAL_UNROLL
    for (int r = 0; r < Equations::slots; ++r)
      b[r] = share_.live() && Equations::holds(r) ? sides().b(Equations::number(r), column) : T{};
    return b;
  }

  // Takes each column from `b` on. A rank of -1 stands for a system that has failed.
  template <class Solve>
  SHOAL_DEVICE void solve_all(Given b, const Level<Real>& level, bool sends, int rank, int info,
                              Solve solve_one) const {
    sends &= share_.live();
    if (sends && speaks_for_system(share_)) {
      report(arguments_, share_.number(), info);
      sides().send_rank(larger(rank, 0));
    }
    SHOAL_UNROLL_BY(1)
    for (Index column = Share<K>::slice();; b = load(column)) {
      unsigned size = 0;
      SHOAL_UNROLL
      for (int r = 0; r < Equations::slots; ++r) size = larger(size, rough_size(b[r]));
      const Level<Real> of_b(Members::max(size));
      SHOAL_UNROLL
      for (int r = 0; r < Equations::slots; ++r) b[r] = of_b.raise(b[r]);
      Found x;
      const Real square = solve_one(b, x);
      const bool failed = rank < 0 || !of_b.finite();
      SHOAL_UNROLL
      for (int r = 0; r < Unknowns::slots; ++r) {
        if (sends && Unknowns::holds(r))
          sides().x(Unknowns::number(r), column) =
              failed ? not_a_number<T>() : of_b.restore_quotient(x[r], level);
      }
      if (sends && Members::leads()) sides().send_residual(column, square, of_b, failed);
      column += Share<K>::slices();
      if (K::nrhs == 1 || column >= sides().count()) break;
    }
  }

  const Arguments& arguments_;
  Share<K> share_;
};

template <class K>
SHOAL_DEVICE void gelss(const Arguments& arguments) {
  TeamGelss<K>(arguments).run();
}

}  // namespace shoal::device
