// The diagonal of a Cholesky factor that a block or a warp makes.
#pragma once

#include "base/negligible.cuh"
#include "base/rotation.cuh"
#include "block/block.cuh"

namespace shoal::device {

// Of the factor's diagonal, in shared memory. Before that they are A's diagonal itself.
template <class K>
struct SharedReciprocals {
  using T = typename K::Element;

  SHOAL_DEVICE explicit SharedReciprocals(const Block<K>& block)
      : values(block.template region<typename K::Reciprocals, RealOf<T>[K::n]>()) {}

  SHOAL_DEVICE T divide(T entry, int i) const { return entry * values[i]; }

  RealOf<T>* values;
};

// The squares of the factor's diagonal.
template <class K>
SHOAL_DEVICE RealOf<typename K::Element>* pivots_of(const Block<K>& block) {
  return block.template region<typename K::Squares, RealOf<typename K::Element>[(K::n + 7) / 8 * 8]>();
}

// A subnormal number is scaled first, and infinity gives zero.
template <class Real>
SHOAL_DEVICE Real any_inverse_root(Real x) {
  using F = Format<Real>;
  const bool is_tiny = high_word(x) < F::exponent_unit;
  const Real scale = F::from((F::bias + (is_tiny ? F::digits : 0)) * F::exponent_unit);
  const Real root = inverse_root(x * (scale * scale)) * scale;
  return high_word(x) == (2 * F::bias + 1) * F::exponent_unit ? 0 : root;
}

// Calls keep(i, root) with each entry of the factor's diagonal, and leaves their reciprocals. Returns info,
// for every thread: the first pivot that is not positive, or is negligible. The sum of base/negligible.cuh is
// what A had on its diagonal.
template <class K, class Keep>
SHOAL_DEVICE int settle_pivots(const Block<K>& block, Keep keep) {
  using Real = RealOf<typename K::Element>;
  Real* const reciprocals = SharedReciprocals<K>(block).values;
  Real* const pivots = pivots_of(block);
  SHOAL_UNROLL_BY(1)
  for (int i = block.thread; i < K::n; i += K::threads) {
    if (pivots[i] < reciprocals[i] * rounding_allowance<Real>()) pivots[i] = 0;
    const Real root = square_root(pivots[i]);
    reciprocals[i] = 1 / root;
    keep(i, root);
  }
  auto& votes = block.template region<typename K::Votes, typename Block<K>::Votes>();
  const int info = block.first_where(votes, [&](int i) { return !(pivots[i] > 0); });
  Warp::barrier();
  return info;
}

}  // namespace shoal::device
