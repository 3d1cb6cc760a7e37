// syev: the eigenvalues of a Hermitian A in ascending order, and with K::vectors an orthonormal V with
// A V = V diag(w). Only one triangle of A is read. A system that is not finite gets NaN, and so does one that
// does not converge, which sets info.
//
// A team of K::lanes threads holds each system; lane l has the rows l, l + lanes, ... of A and of V.
#pragma once

#include "eigen/across_lanes.cuh"
#include "eigen/in_thread.cuh"
#include "team/level.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

// Column j of z goes to column place(j). The team must have finished with the tile of A.
template <class K, class PlaceOf>
SHOAL_DEVICE void send_vectors(const Share<K>& share, const Arguments& arguments, Entries<K>* z,
                               PlaceOf place, bool failed) {
  using T = typename K::Element;
  const Access<K, typename K::V, T, K::n, K::n> v(share, arguments.operands[K::At::v]);
  if (failed) {
    SHOAL_UNROLL
    for (int e = 0; e < K::n * RowsOf<K>::slots; ++e) z[e % K::n][e / K::n] = not_a_number<T>();
  }
  SHOAL_UNROLL
  for (int j = 0; j < K::n; ++j) {
    const int column = place(j);
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      if (v.takes_stores() && RowsOf<K>::holds(r)) v.store(RowsOf<K>::number(r), column, z[j][r]);
    }
  }
  Share<K>::barrier();
  v.flush();
}

template <class K>
SHOAL_CONSTEXPR bool stages_vectors() {
  if constexpr (K::vectors) {
    return K::V::staged;
  } else {
    return false;
  }
}

template <class K>
SHOAL_DEVICE void syev(const Arguments& arguments) {
  using Real = RealOf<typename K::Element>;
  using Held = RowsOf<K>;
  const Share<K> share(arguments);
  Entries<K> a[K::n];
  form_matrix<K, K::whole>(share, arguments, a);
  const Level<Real> level = bring_to_level<K, true>(a);
  const Access<K, typename K::W, Real, K::n, 1> w(share, arguments.operands[K::At::w]);
  const auto store_value = [&](int place, Real value, bool failed) {
    if (w.takes_stores()) w.store(place, 0, failed ? not_a_number<Real>() : level.restore(value));
  };

  if constexpr (K::lanes == 1) {
    ThreadEigen<K> eigen;
    const int info = eigen.solve(a, level.finite());
    const bool failed = info != 0 || !level.finite();
    send_info(share, arguments, info);
    // In a tile, sorting is only a choice of address.
    if constexpr (!stages_vectors<K>()) eigen.sort();
    int places[K::n];
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      places[j] =
          failed || !stages_vectors<K>() ? j : place_in_order<K::n>([&](int i) { return eigen.d[i]; }, j);
      store_value(places[j], eigen.d[j], failed);
    }
    if constexpr (K::vectors)
      send_vectors(
          share, arguments, eigen.z, [&](int j) { return places[j]; }, failed);
  } else {
    LanesEigen<K> eigen(share.place, level);
    eigen.solve(a);
    send_info(share, arguments, eigen.ql.info());
    const auto place = [&](int j) -> unsigned char& {
      return *tile_entry<typename K::Marks, unsigned char>(share.place, j, 0);
    };
    SHOAL_UNROLL_BY(1)
    for (int j = Held::Team::lane(); j < K::n; j += K::lanes) {
      place(j) = static_cast<unsigned char>(eigen.ql.place_of(j));
      store_value(place(j), eigen.ql.value(j), eigen.ql.failed());
    }
    Held::Team::barrier();
    if constexpr (K::vectors) send_vectors(share, arguments, a, place, eigen.ql.failed());
  }
  if constexpr (!K::vectors) Share<K>::barrier();
  w.flush();
}

}  // namespace shoal::device
