// getrs: solves op(A) X = B from the factors and pivots of A = P L U.
//
//   A X = B:        L U X = P' B
//   op(A) X = B:    op(U) op(L) (P' X) = B
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(L \ U). P costs
// no data movement of its own: it is applied in loading B, or in storing X.
#pragma once

#include "transfer.cuh"
#include "triangular.cuh"

namespace shoal::device {

// Follows each of this lane's rows back through the exchanges. Those after its own cannot have moved it.
template <class K>
SHOAL_DEVICE RowList<K> origins_from(const PivotAccess<K>& pivots) {
  RowList<K> rows = RowsOf<K>::in_order();
  SHOAL_UNROLL
  for (int k = K::n - 1; k >= 0; --k) {
    const int other = static_cast<int>(static_cast<unsigned>(pivots.load(k, 0)) - 1);
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      if (r >= k / K::lanes) rows[r] = rows[r] == k ? other : rows[r] == other ? k : rows[r];
    }
  }
  // Pivots that no getrf wrote must not lead outside the system.
  SHOAL_UNROLL
  for (int r = 0; r < RowsOf<K>::slots; ++r) rows[r] = static_cast<int>(smaller<unsigned>(rows[r], K::n - 1));
  return rows;
}

template <class K>
SHOAL_DEVICE void getrs(const Arguments& arguments) {
  const Block<K> block(arguments);
  const MatrixAccess<K> a(block, arguments.a);
  const PivotAccess<K> pivots(block, arguments.pivots);
  Sides<K> sides(block, arguments);
  pivots.fetch();

  Entries<K> factors[K::n];
  receive_matrix<K, K::op>(a, factors);
  Entries<K> entries;
  SHOAL_UNROLL
  for (int r = 0; r < RowsOf<K>::slots; ++r)
    entries[r] = load_entry<K::op>(a, RowsOf<K>::row(r), RowsOf<K>::row(r));
  const RowList<K> origins = origins_from<K>(pivots);
  const Diagonal diagonal(entries);

  do {
    Entries<K> x[K::panel];
    if constexpr (K::op == Op::none) {
      sides.load(x, origins);
      substitute<K, Triangle::lower>(factors, UnitDiagonal{}, x);
      substitute<K, Triangle::upper>(factors, diagonal, x);
      sides.send(x, false);
    } else {
      sides.load(x);
      substitute<K, Triangle::lower>(factors, diagonal, x);
      substitute<K, Triangle::upper>(factors, UnitDiagonal{}, x);
      sides.send(x, false, origins);
    }
  } while (sides.next());
}

}  // namespace shoal::device
