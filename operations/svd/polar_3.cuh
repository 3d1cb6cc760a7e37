// polar of a real 3 x 3 matrix by one thread. It takes the singular vectors only where svd/quaternion.cuh
// gives no answer.
#pragma once

#include "svd/in_registers.cuh"
#include "svd/quaternion.cuh"
#include "team/level.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

// Returns info.
template <class K>
SHOAL_DEVICE int polar_by_jacobi(const Entries<K>* a, Entries<K>* u) {
  TeamJacobi<K> svd;
  SHOAL_UNROLL
  for (int j = 0; j < 3; ++j) svd.b[j] = a[j];
  const int info = svd.solve(true);
  if (info == 0) svd.complete();
  if constexpr (K::rotation) svd.make_proper();
  SHOAL_UNROLL
  for (int j = 0; j < 3; ++j) {
    u[j] = {};
    SHOAL_UNROLL
    for (int e = 0; e < 9; ++e)
      u[j][e % 3] = plus_product(u[j][e % 3], svd.b[e / 3][e % 3], svd.turns[e / 3][j]);
  }
  return info;
}

template <class K>
SHOAL_DEVICE void polar_of_order_3(const Arguments& arguments) {
  using Real = typename K::Element;
  const Share<K> share(arguments);
  Entries<K> a[3];
  form_matrix(share, arguments, a);
  const Level<Real> level = bring_to_level<K>(a);
  Entries<K> u[3];
  const bool found = NearestRotation<Real>().template find<K::rotation>(a, u);
  const int info = found || !level.finite() || !share.live() ? 0 : polar_by_jacobi<K>(a, u);
  send_info(share, arguments, info);
  if (info != 0 || !level.finite()) {
    SHOAL_UNROLL
    for (int e = 0; e < 9; ++e) u[e / 3][e % 3] = not_a_number<Real>();
  }

  const Access<K, typename K::U, Real, 3, 3> out(share, arguments.operands[K::At::u]);
  store_columns<K, 3>(out, RowsOf<K>::in_order(), u);
  if constexpr (K::stretch) {
    // Of U' A, or on the left of A U'.
    const auto product = [&](int i, int j) {
      Real sum = 0;
      SHOAL_UNROLL
      for (int k = 0; k < 3; ++k)
        sum = K::on_right ? plus_product(sum, u[i][k], a[j][k]) : plus_product(sum, a[k][i], u[k][j]);
      return sum;
    };
    Entries<K> p[3];
    SHOAL_UNROLL
    for (int e = 0; e < 9; ++e)
      p[e / 3][e % 3] = level.restore((product(e % 3, e / 3) + product(e / 3, e % 3)) * Real{0.5});
    const Access<K, typename K::P, Real, 3, 3> stretch(share, arguments.operands[K::At::p]);
    store_columns<K, 3>(stretch, RowsOf<K>::in_order(), p);
    Share<K>::barrier();
    stretch.flush();
  } else {
    Share<K>::barrier();
  }
  out.flush();
}

}  // namespace shoal::device
