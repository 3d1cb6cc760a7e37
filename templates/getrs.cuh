// getrs: solves op(A) X = B from the factors and pivots of A = P L U.
//
//   A X = B:        L U X = P' B
//   op(A) X = B:    op(U) op(L) (P' X) = B
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of op(L \ U). P costs
// no data movement of its own: it is applied in loading B, or in storing X.
#pragma once

#include "in_memory.cuh"
#include "pivots.cuh"
#include "streamed.cuh"
#include "transfer.cuh"

namespace shoal::device {

// Follows each of this lane's rows back through the exchanges. Those after its own cannot have moved it.
template <class K>
SHOAL_DEVICE RowList<K> origins_from(const PivotAccess<K>& pivots) {
  RowList<K> rows = RowsOf<K>::in_order();
  SHOAL_UNROLL
  for (int k = K::n - 1; k >= 0; --k) {
    const int pivot = pivots.load(k, 0);
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      if (r >= k / K::lanes) rows[r] = before_exchange(rows[r], k, pivot);
    }
  }
  SHOAL_UNROLL
  for (int r = 0; r < RowsOf<K>::slots; ++r) rows[r] = within_system<K::n>(rows[r]);
  return rows;
}

// To order 32 the factors are held in registers. Larger ones are streamed past the right-hand sides.
template <class K>
class Triangles {
  static constexpr bool held = K::n <= warp_lanes;

 public:
  // Ends every fetch so far.
  SHOAL_DEVICE Triangles(const MatrixAccess<K>& a, const Block<K>& block, const Arguments& arguments)
      : a_{{arguments.a, block.own_system()}} {
    if constexpr (held) {
      receive_matrix<K, K::op>(a, columns_);
    } else {
      Block<K>::await();
    }
  }

  SHOAL_DEVICE auto diagonal(const MatrixAccess<K>& a) const {
    if constexpr (held) {
      Entries<K> entries;
      SHOAL_UNROLL
      for (int r = 0; r < RowsOf<K>::slots; ++r)
        entries[r] = load_entry<K::op>(a, RowsOf<K>::row(r), RowsOf<K>::row(r));
      return Diagonal(entries);
    } else {
      return StreamedDiagonal<typename K::Element>{};
    }
  }

  template <Triangle Which, class AnyDiagonal>
  SHOAL_DEVICE void solve(const AnyDiagonal& diagonal, Entries<K>* x) const {
    if constexpr (held) {
      substitute<K, Which>(columns_, diagonal, x);
    } else {
      substitute_streamed<RowsOf<K>, K::panel, K::steps_per_loop, Which>(a_, diagonal, x);
    }
  }

 private:
  Applied<K::op, InMemory<K, typename K::A>> a_;
  Entries<K> columns_[held ? K::n : 1];
};

template <class K>
SHOAL_DEVICE void getrs(const Arguments& arguments) {
  Block<K> block(arguments);
  const MatrixAccess<K> a(block, arguments.a);
  const PivotAccess<K> pivots(block, arguments.pivots);
  Sides<K> sides(block, arguments);
  pivots.fetch();

  const Triangles<K> factors(a, block, arguments);
  const auto diagonal = factors.diagonal(a);
  const RowList<K> origins = origins_from<K>(pivots);

  do {
    Entries<K> x[K::panel];
    if constexpr (K::op == Op::none) {
      sides.load(x, origins);
      factors.template solve<Triangle::lower>(UnitDiagonal{}, x);
      factors.template solve<Triangle::upper>(diagonal, x);
      sides.send(x, false);
    } else {
      sides.load(x);
      factors.template solve<Triangle::lower>(diagonal, x);
      factors.template solve<Triangle::upper>(UnitDiagonal{}, x);
      sides.send(x, false, origins);
    }
  } while (sides.next(block, arguments));
}

}  // namespace shoal::device
