// getrs: solves op(A) X = B from the factors and pivots of A = P L U.
//
//   A X = B:        L U X = P' B
//   op(A) X = B:    op(U) op(L) (P' X) = B
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(L \ U). P costs
// no data movement of its own: it is applied in loading B, or in storing X.
#pragma once

#include "rows.cuh"
#include "transfer.cuh"
#include "triangular.cuh"

namespace shoal::device {

// The rows of B and X: on one of the two sides, each lies in memory where the pivots took it from.
template <class K>
class PermutedRows : public FixedRows<K::n, Team<K::lanes>> {
  using Fixed = FixedRows<K::n, Team<K::lanes>>;

 public:
  // Follows each of this lane's rows back through the exchanges. Those after its own cannot have moved it.
  SHOAL_DEVICE explicit PermutedRows(const PivotAccess<K>& pivots) {
    SHOAL_UNROLL
    for (int r = 0; r < Fixed::slots; ++r) source_[r] = Fixed::position(r);
    SHOAL_UNROLL
    for (int k = K::n - 1; k >= 0; --k) {
      const unsigned other = static_cast<unsigned>(pivots.load(k, 0)) - 1;
      SHOAL_UNROLL
      for (int r = 0; r < Fixed::slots; ++r) {
        if (!Fixed::may_be_below(r, k - 1)) continue;
        source_[r] = source_[r] == static_cast<unsigned>(k) ? other : source_[r] == other ? k : source_[r];
      }
    }
    // Pivots that no getrf wrote must not lead outside the system.
    SHOAL_UNROLL
    for (int r = 0; r < Fixed::slots; ++r) source_[r] = smaller<unsigned>(source_[r], K::n - 1);
  }

  SHOAL_DEVICE int origin(int r) const { return K::op == Op::none ? source_[r] : Fixed::position(r); }
  SHOAL_DEVICE int position(int r) const { return K::op == Op::none ? Fixed::position(r) : source_[r]; }

 private:
  Column<unsigned, Fixed::slots> source_;
};

template <class K>
SHOAL_DEVICE void getrs(const Arguments& arguments) {
  using Rows = FixedRows<K::n, Team<K::lanes>>;
  using Entries = Column<typename K::Element, Rows::slots>;
  const Block<K> block(arguments);
  const MatrixAccess<K> a(block, arguments.a);
  const PivotAccess<K> pivots(block, arguments.pivots);
  const Rows rows;

  Sides<K> sides(block, arguments);
  pivots.fetch();
  Entries factors[K::n];
  receive_matrix<K, K::op>(a, rows, factors);
  Entries entries;
  SHOAL_UNROLL
  for (int r = 0; r < Rows::slots; ++r) entries[r] = load_entry<K::op>(a, rows.position(r), rows.position(r));
  const PermutedRows<K> permuted(pivots);
  const Diagonal diagonal(entries);

  do {
    Entries x[K::panel];
    sides.load(permuted, x);
    if constexpr (K::op == Op::none) {
      substitute<Triangle::lower, K::panel>(rows, factors, UnitDiagonal{}, x);
      substitute<Triangle::upper, K::panel>(rows, factors, diagonal, x);
    } else {
      substitute<Triangle::lower, K::panel>(rows, factors, diagonal, x);
      substitute<Triangle::upper, K::panel>(rows, factors, UnitDiagonal{}, x);
    }
    sides.send(permuted, x);
  } while (sides.next());
}

}  // namespace shoal::device
