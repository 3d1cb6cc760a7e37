// The operations of svd/results.cuh by a block.
#pragma once

#include "block/residence.cuh"
#include "svd/block_jacobi.cuh"
#include "svd/results.cuh"

namespace shoal::device {

template <class K>
class BlockSvd : public BlockJacobi<K> {
  using T = typename K::Element;
  using Real = RealOf<T>;
  static constexpr int n = K::n;

 public:
  SHOAL_DEVICE BlockSvd(const Block<K>& own, const Strip<K, n>& a, const Arguments& arguments)
      : BlockJacobi<K>(own, a), system_(own_system(arguments)) {
    const int info = this->solve();
    report_info(own, arguments, info);
    failed_ = info != 0 || !this->level.finite();
  }

  SHOAL_DEVICE Real largest() const {
    Real value = 0;
    for (int j = 0; j < n; ++j) value = larger(value, this->values[j]);
    return value;
  }

  SHOAL_DEVICE void send_values(const Operand& operand) const {
    this->each(n, [&](int j) {
      const int place = failed_ ? j : place_in_order<n>([&](int i) { return -this->values[i]; }, j);
      places()[j] = static_cast<short>(place);
      put<typename K::S, n>(operand, place, 0, this->level.restore(this->values[j]));
    });
    Block<K>::barrier();
  }

  // After send_values.
  template <Factor Which, class P>
  SHOAL_DEVICE void send_factor(const Operand& operand) const {
    constexpr int rows = factor_rows<K, Which>;
    this->each(rows * factor_columns<K, Which>, [&](int e) {
      const int j = e / rows;
      put<P, rows>(operand, e % rows, j < n ? places()[j] : j, entry<Which>(e % rows, j));
    });
  }

  // Each entry is last(sum), of Left diag(weight(value)) Right'.
  template <Factor Left, Factor Right, class P, class Weight, class Last>
  SHOAL_DEVICE void send_product(const Operand& operand, Weight weight, Last last) const {
    constexpr int rows = factor_rows<K, Left>;
    Real* const weights = this->block.template region<typename K::Weights, Real[n]>();
    Block<K>::barrier();
    this->each(n, [&](int k) { weights[k] = weight(this->values[k]); });
    Block<K>::barrier();
    this->each(rows * factor_rows<K, Right>, [&](int e) {
      T sum{};
      SHOAL_UNROLL_BY(4)
      for (int k = 0; k < n; ++k)
        sum = plus_product(sum, entry<Left>(e % rows, k), conjugate(entry<Right>(e / rows, k)) * weights[k]);
      store_product<Left == Right>(e % rows, e / rows, last(sum),
                                   [&](int i, int j, T value) { put<P, rows>(operand, i, j, value); });
    });
  }

 private:
  SHOAL_DEVICE short* places() const { return this->block.template region<typename K::Ranks, short[n]>(); }

  template <Factor Which>
  SHOAL_DEVICE T entry(int i, int j) const {
    const T value = this->b.load(is_of_columns<K, Which> ? i : K::m + i, j);
    return K::wide ? conjugate(value) : value;
  }

  template <class P, int Height, class Number>
  SHOAL_DEVICE void put(const Operand& operand, int i, int j, Number value) const {
    const Global<Number, P, Height> out(operand, 0);
    out.system(system_)[out.offset(i, j)] = failed_ ? not_a_number<Number>() : value;
  }

  Index system_;
  bool failed_;
};

// Calls send(svd).
template <class K, class Send>
SHOAL_DEVICE void with_svd(const Arguments& arguments, Send send) {
  const Block<K> block;
  with_resident(block, arguments, [&](const Strip<K, K::n>& a) { send(BlockSvd<K>(block, a, arguments)); });
}

template <class K>
SHOAL_DEVICE void gesvd_block(const Arguments& arguments) {
  with_svd<K>(arguments, [&](const auto& svd) { send_gesvd<K>(svd, arguments); });
}

template <class K>
SHOAL_DEVICE void polar_block(const Arguments& arguments) {
  with_svd<K>(arguments, [&](const auto& svd) { send_polar<K>(svd, arguments); });
}

template <class K>
SHOAL_DEVICE void pinv_block(const Arguments& arguments) {
  with_svd<K>(arguments, [&](const auto& svd) { send_pinv<K>(svd, arguments, own_system(arguments)); });
}

}  // namespace shoal::device
