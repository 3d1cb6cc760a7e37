// inverse: X = inv(A), where A is only read unless X is A. getri: the same from stored factors and pivots.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of X.
#pragma once

#include "lu/condition.cuh"
#include "lu/origins.cuh"
#include "operands/in_memory.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

// A failed system keeps its A, which a shared tile no longer holds. A separate X gets NaN.
template <class K>
SHOAL_DEVICE void send_inverse(const Share<K>& share, const Arguments& arguments, const Entries<K>* z,
                               const RowList<K>& origins, bool failed) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  const Access<K, typename K::X, T, K::n, K::n> x(share, arguments.operands[K::At::x]);
  Held::Team::barrier();
  SHOAL_UNROLL
  for (int k = 0; k < K::n; ++k) {
    const int j = K::pivoting ? Held::from_row(origins, k) : k;
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (!failed && x.takes_stores() && Held::holds(r)) x.store(Held::number(r), j, z[k][r]);
    }
  }
  if (failed && share.live()) {
    const InMemory<K, typename K::A> a(arguments.operands[K::form == Form::assembled ? K::At::x : K::At::a],
                                       share.own_system());
    const bool in_place = K::form != Form::assembled && a.address() == x.address();
    SHOAL_UNROLL_BY(1)
    for (int j = 0; j < K::n; ++j) {
      SHOAL_UNROLL_BY(1)
      for (int i = Held::Team::lane(); i < K::n; i += K::lanes)
        x.store(i, j, in_place ? a.load(i, j) : not_a_number<T>());
    }
  }
  Share<K>::barrier();
  x.flush();
}

template <class K>
SHOAL_DEVICE void inverse(const Arguments& arguments) {
  const Share<K> share(arguments);
  System<K, 0> system;
  form_matrix(share, arguments, system.a);
  [[maybe_unused]] const auto condition = condition_of<K>(system.a);
  const int info = factor(system, share.place);
  send_info(share, arguments, info);
  Entries<K> z[K::n];
  invert<K>(OpenFactors(system, share.place), system.diagonal, 1, z);
  if constexpr (K::rcond) send_rcond(share, arguments, condition.reciprocal(norm_of<K>(z), 1, info));
  send_inverse(share, arguments, z, system.origins, info != 0);
}

template <class K>
SHOAL_DEVICE void getri(const Arguments& arguments) {
  const Share<K> share(arguments);
  const MatrixAccess<K> a(share, arguments.operands[K::At::a]);
  const auto pivots = pivot_access(share, arguments);
  a.fetch();
  pivots.fetch();
  Share<K>::await();
  const Entries<K> diagonal = load_diagonal<K>(a);
  const int invalid = first_invalid_pivot<K>(pivots);
  const int negligible = RowsOf<K>::first_where([&](int r) { return is_negligible(a, RowsOf<K>::row(r)); });
  const int info = invalid != 0 ? invalid : negligible;
  send_info(share, arguments, info);
  Entries<K> z[K::n];
  invert<K>(a, diagonal, 1, z);
  send_inverse(share, arguments, z, origins_from<K>(pivots), info != 0);
}

}  // namespace shoal::device
