// gesvd: A = U diag(s) V', with s descending. polar: U V' and, with K::stretch, V diag(s) V' or U diag(s) U'.
// pinv: V diag(1 / s) U', less the values at or below the cutoff. A system that is not finite gets NaN, and
// so does one that does not converge, which sets info.
//
// Each is made from an Svd, which is a team's or a block's. That works on a tall matrix B, which with K::wide
// is the transpose of A.
#pragma once

#include "base/options.cuh"
#include "svd/jacobi.cuh"

namespace shoal::device {

enum class Factor { u, v };

// Whether a factor of A is B's columns, rather than their rotations. With K::wide it is their conjugate.
template <class K, Factor Which>
constexpr bool is_of_columns = (Which == Factor::u) != K::wide;
template <class K, Factor Which>
constexpr int factor_rows = is_of_columns<K, Which> ? K::m : K::n;
template <class K, Factor Which>
constexpr int factor_columns = is_of_columns<K, Which> ? K::width : K::n;

// One triangle of a Hermitian product gives the other, so that the two agree in every bit.
template <bool Hermitian, class T, class Store>
SHOAL_DEVICE void store_product(int i, int j, T value, Store store) {
  if (!Hermitian || i >= j) store(i, j, Hermitian && i == j ? from_real<T>(real_part(value)) : value);
  if (Hermitian && i > j) store(j, i, conjugate(value));
}

template <class K, class Svd>
SHOAL_DEVICE void send_gesvd(Svd& svd, const Arguments& arguments) {
  if constexpr (K::vectors) svd.complete();
  svd.send_values(arguments.operands[K::At::s]);
  if constexpr (K::vectors) {
    svd.template send_factor<Factor::u, typename K::U>(arguments.operands[K::At::u]);
    svd.template send_factor<Factor::v, typename K::V>(arguments.operands[K::At::v]);
  }
}

template <class K, class Svd>
SHOAL_DEVICE void send_polar(Svd& svd, const Arguments& arguments) {
  using T = typename K::Element;
  svd.complete();
  if constexpr (K::rotation) svd.make_proper();
  svd.template send_product<Factor::u, Factor::v, typename K::U>(
      arguments.operands[K::At::u], [](RealOf<T> /*value*/) { return RealOf<T>{1}; },
      [](T sum) { return sum; });
  if constexpr (K::stretch) {
    constexpr Factor own = K::on_right ? Factor::v : Factor::u;
    svd.template send_product<own, own, typename K::P>(
        arguments.operands[K::At::p], [](RealOf<T> value) { return value; },
        [&](T sum) { return svd.level.restore(sum); });
  }
}

template <class K, class Real = RealOf<typename K::Element>>
SHOAL_DEVICE Real cutoff_of(const Arguments& arguments, Index system) {
  const Operand& given = arguments.operands[K::At::cutoff];
  return given.data == nullptr ? K::m * power_of_two<Real>(1 - Format<Real>::digits)
                               : static_cast<const Real*>(given.data)[system * given.stride];
}

// Values up to this count as zero. It is NaN if the cutoff is.
template <class K, class Real>
SHOAL_DEVICE Real least_value(const Arguments& arguments, Index system, Real largest) {
  return larger(power_of_two<Real>(Level<Real>::exponent + 2 - Format<Real>::digits),
                cutoff_of<K>(arguments, system) * largest);
}

template <class K, class Svd>
SHOAL_DEVICE void send_pinv(Svd& svd, const Arguments& arguments, Index system) {
  using T = typename K::Element;
  using Real = RealOf<T>;
  const Real least = least_value<K>(arguments, system, svd.largest());
  svd.template send_product<Factor::v, Factor::u, typename K::X>(
      arguments.operands[K::At::x],
      [&](Real value) { return value <= least  ? 0
                               : is_nan(least) ? least
                                               : normal_reciprocal(value); },
      [&](T sum) { return svd.level.restore_inverse(sum); });
}

}  // namespace shoal::device
