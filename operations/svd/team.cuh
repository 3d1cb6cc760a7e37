// The operations of svd/results.cuh by a team.
#pragma once

#include "svd/in_registers.cuh"
#include "svd/polar_3.cuh"
#include "svd/results.cuh"
#include "team/level.cuh"
#include "team/transfer.cuh"

namespace shoal::device {

template <Factor Which, class K>
SHOAL_DEVICE typename K::Element entry_of(const TeamJacobi<K>& svd, int slot, int j) {
  typename K::Element value;
  if constexpr (is_of_columns<K, Which>) {
    value = svd.b[j][slot];
  } else {
    value = svd.turns[j][slot];
  }
  return K::wide ? conjugate(value) : value;
}

template <class K>
class TeamSvd : public TeamJacobi<K> {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Members = Team<K::lanes>;
  static constexpr int n = K::n;

 public:
  SHOAL_DEVICE explicit TeamSvd(const Arguments& arguments) : share(arguments), level(load(arguments)) {
    const int info = this->solve(level.finite());
    send_info(share, arguments, info);
    failed_ = info != 0 || !level.finite();
    if (failed_) this->missing = 0;
    // An output may take the tile of A.
    Members::barrier();
  }

  SHOAL_DEVICE void send_values(const Operand& operand) {
    // In a tile, sorting is only a choice of address.
    constexpr bool exchanges = K::lanes == 1 && !(K::vectors && K::A::staged);
    if constexpr (exchanges) this->sort();
    const Access<K, typename K::S, Real, n, 1> s(share, operand);
    SHOAL_UNROLL
    for (int j = 0; j < n; ++j) {
      places_[j] = exchanges || failed_ ? j : place_in_order<n>([&](int i) { return -this->values[i]; }, j);
      if (Members::leads()) put(s, places_[j], 0, level.restore(this->values[j]));
    }
    finish(s);
  }

  // After send_values.
  template <Factor Which, class P>
  SHOAL_DEVICE void send_factor(const Operand& operand) const {
    using Held = Rows<factor_rows<K, Which>, Members>;
    const Access<K, P, T, Held::n, factor_columns<K, Which>> out(share, operand);
    SHOAL_UNROLL
    for (int j = 0; j < factor_columns<K, Which>; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (Held::holds(r)) put(out, Held::number(r), j < n ? places_[j] : j, entry_of<Which>(*this, r, j));
      }
    }
    finish(out);
  }

  // Each entry is last(sum), of Left diag(weight(value)) Right'.
  template <Factor Left, Factor Right, class P, class Weight, class Last>
  SHOAL_DEVICE void send_product(const Operand& operand, Weight weight, Last last) const {
    using Held = Rows<factor_rows<K, Left>, Members>;
    using Across = Rows<factor_rows<K, Right>, Members>;
    const Access<K, P, T, Held::n, Across::n> out(share, operand);
    Real weights[n];
    SHOAL_UNROLL
    for (int k = 0; k < n; ++k) weights[k] = weight(this->values[k]);
    const auto send_column = [&](int slot, int j) {
      Column<T, Held::slots> sums{};
      SHOAL_UNROLL
      for (int k = 0; k < n; ++k) {
        const T right = conjugate(Members::broadcast(entry_of<Right>(*this, slot, k), j)) * weights[k];
        SHOAL_UNROLL
        for (int r = 0; r < Held::slots; ++r)
          sums[r] = plus_product(sums[r], entry_of<Left>(*this, r, k), right);
      }
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (Held::holds(r))
          store_product<Left == Right>(Held::number(r), j, last(sums[r]),
                                       [&](int row, int column, T value) { put(out, row, column, value); });
      }
    };
    SHOAL_UNROLL
    for (int slot = 0; slot < Across::slots; ++slot) {
      SHOAL_UNROLL_BY(1)
      for (int j = slot * K::lanes; j < smaller((slot + 1) * K::lanes, Across::n); ++j) send_column(slot, j);
    }
    finish(out);
  }

  Share<K> share;
  Level<Real> level;

 private:
  SHOAL_DEVICE Level<Real> load(const Arguments& arguments) {
    form_matrix(share, arguments, this->b);
    return bring_to_level<K>(this->b);
  }

  template <class Target, class Number>
  SHOAL_DEVICE void put(const Target& out, int i, int j, Number value) const {
    if (out.takes_stores()) out.store(i, j, failed_ ? not_a_number<Number>() : value);
  }

  template <class Target>
  static SHOAL_DEVICE void finish(const Target& out) {
    if constexpr (Target::staged) Share<K>::barrier();
    out.flush();
  }

  bool failed_;
  int places_[n];
};

template <class K>
SHOAL_DEVICE void gesvd(const Arguments& arguments) {
  TeamSvd<K> svd(arguments);
  send_gesvd<K>(svd, arguments);
}

template <class K>
SHOAL_DEVICE void polar(const Arguments& arguments) {
  if constexpr (K::m == 3 && K::n == 3 && K::lanes == 1 && Parts<typename K::Element>::count == 1) {
    polar_of_order_3<K>(arguments);
  } else {
    TeamSvd<K> svd(arguments);
    send_polar<K>(svd, arguments);
  }
}

template <class K>
SHOAL_DEVICE void pinv(const Arguments& arguments) {
  TeamSvd<K> svd(arguments);
  send_pinv<K>(svd, arguments, svd.share.own_system());
}

}  // namespace shoal::device
