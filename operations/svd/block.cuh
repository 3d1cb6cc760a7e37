// The operations of svd/results.cuh by a block, in the phases of spectral/in_groups.cuh. The basis of side 0
// is the tall matrix's U, and that of side 1 its V. A value's sign belongs to V.
#pragma once

#include "spectral/in_groups.cuh"
#include "spectral/in_order.cuh"
#include "svd/bidiagonal.cuh"
#include "svd/results.cuh"

namespace shoal::device {

template <class K, Factor Which>
constexpr int side_of = is_of_columns<K, Which> ? 0 : 1;

template <class K>
using OutputOfU =
    BasisOutput<K, typename K::U, K::At::u, side_of<K, Factor::u>, factor_rows<K, Factor::u>, K::wide>;
template <class K>
using OutputOfV =
    BasisOutput<K, typename K::V, K::At::v, side_of<K, Factor::v>, factor_rows<K, Factor::v>, K::wide>;

// As it stands, it leaves the bases in the workspace.
template <class K>
struct GroupedSvd {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Sweep = QrSweep<Real, K::n>;

  static SHOAL_DEVICE void reduce(const Group<K>& group, const Grid<K>& grid, int own) {
    ToBidiagonal<K> reduction(group, grid, own);
    reduction.reduce();
    reduction.form_bases();
  }
  static SHOAL_DEVICE void settle(const Group<K>& /*group*/) {}
  static SHOAL_DEVICE bool sends(int /*side*/) { return false; }
  static SHOAL_DEVICE void send(const Group<K>& /*group*/, Crew<K>& /*crew*/, int /*own*/, int /*side*/) {}

  template <Factor Which>
  static SHOAL_DEVICE T entry(const Group<K>& group, int own, int i, int j) {
    const T value = group.basis(own, side_of<K, Which>)[j * Group<K>::ld(side_of<K, Which>) + i].value;
    return K::wide ? conjugate(value) : value;
  }

  // For a whole warp.
  static SHOAL_DEVICE Real largest(const Real* d) {
    Real value = 0;
    for (int j = Warp::lane(); j < K::n; j += warp_lanes) value = larger(value, absolute(d[j]));
    return Warp::reduce(value, [](Real x, Real y) { return larger(x, y); });
  }

  template <class P, int Height>
  static SHOAL_DEVICE void put(const Group<K>& group, int own, const Operand& operand, int i, int j,
                               T value) {
    const Global<T, P, Height> out(operand, 0);
    out.system(group.progress(own).system)[out.offset(i, j)] = group.failed(own) ? not_a_number<T>() : value;
  }
};

template <class K>
struct GroupedGesvd : GroupedSvd<K> {
  using T = typename K::Element;
  using Real = RealOf<T>;

  static SHOAL_DEVICE void reduce(const Group<K>& group, const Grid<K>& grid, int own) {
    ToBidiagonal<K> reduction(group, grid, own);
    reduction.reduce();
    if constexpr (K::width > K::n)
      reduction.send_further_columns([&](int i, int j, T value) { put_further(group, own, i, j, value); });
    if constexpr (K::vectors) reduction.form_bases();
  }

  static SHOAL_DEVICE void settle(const Group<K>& group) {
    send_in_order<typename K::S>(
        group, group.arguments.operands[K::At::s], [](Real d) { return -absolute(d); },
        [](Real d) { return absolute(d); });
  }

  static SHOAL_DEVICE bool sends(int side) {
    return side == side_of<K, Factor::u> ? OutputOfU<K>::takes_crews : OutputOfV<K>::takes_crews;
  }

  static SHOAL_DEVICE void send(const Group<K>& group, Crew<K>& crew, int own, int side) {
    if (side == side_of<K, Factor::u>) {
      OutputOfU<K>(group).take(crew, own);
    } else {
      OutputOfV<K>(group).take(crew, own);
    }
  }

  static SHOAL_DEVICE void finish([[maybe_unused]] const Group<K>& group) {
    if constexpr (K::vectors) {
      OutputOfU<K>(group).copy_unless_taken();
      OutputOfV<K>(group).copy_unless_taken();
    }
    // The further columns went out before it was known whether the iteration would converge.
    if constexpr (K::width > K::n) {
      SHOAL_UNROLL_BY(1)
      for (int own = 0; own < group.count; ++own) {
        group.each(group.progress(own).info == 0 ? 0 : K::m * (K::width - K::n),
                   [&](int e) { put_further(group, own, e % K::m, K::n + e / K::m, T{}); });
      }
    }
  }

 private:
  static SHOAL_DEVICE void put_further(const Group<K>& group, int own, int i, int j, T value) {
    if constexpr (K::wide) {
      GroupedSvd<K>::template put<typename K::V, K::m>(group, own, group.arguments.operands[K::At::v], i, j,
                                                       conjugate(value));
    } else {
      GroupedSvd<K>::template put<typename K::U, K::m>(group, own, group.arguments.operands[K::At::u], i, j,
                                                       value);
    }
  }
};

// One finished system of a group, as svd/results.cuh takes it. The whole block makes its products.
template <class K>
class BlockSvd {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Bases = GroupedSvd<K>;
  static constexpr int n = K::n;

 public:
  SHOAL_DEVICE BlockSvd(const Group<K>& group, int own) : level(group.level(own)), group_(group), own_(own) {}

  SHOAL_DEVICE void complete() const {}
  SHOAL_DEVICE Real largest() const { return Bases::largest(group_.d(own_)); }

  // Gives U V' a determinant of 1, at the expense of the least value.
  SHOAL_DEVICE void make_proper() {
    const Real* const d = group_.d(own_);
    bool negative = group_.progress(own_).negative;
    int least = 0;
    SHOAL_UNROLL_BY(1)
    for (int j = 0; j < n; ++j) {
      negative ^= d[j] < 0;
      if (absolute(d[j]) < absolute(d[least])) least = j;
    }
    if (negative) flipped_ = least;
  }

  // Each entry is last(sum), of Left diag(weight(value)) Right'.
  template <Factor Left, Factor Right, class P, class Weight, class Last>
  SHOAL_DEVICE void send_product(const Operand& operand, Weight weight, Last last) const {
    constexpr int rows = factor_rows<K, Left>;
    constexpr int columns = factor_rows<K, Right>;
    constexpr int together = 4;
    Real* const weights = group_.e(own_);
    Block<K>::barrier();
    group_.each(n, [&](int k) {
      const Real d = group_.d(own_)[k];
      const Real own = weight(k == flipped_ ? -absolute(d) : absolute(d));
      weights[k] = Left != Right && (d < 0) != (k == flipped_) ? -own : own;
    });
    Block<K>::barrier();
    group_.each(rows * ((columns + together - 1) / together), [&](int e) {
      const int i = e % rows;
      const int first = e / rows * together;
      T sums[together] = {};
      SHOAL_UNROLL_BY(2)
      for (int k = 0; k < n; ++k) {
        const T left = Bases::template entry<Left>(group_, own_, i, k) * weights[k];
        SHOAL_UNROLL
        for (int j = 0; j < together; ++j)
          sums[j] = plus_product(
              sums[j], left,
              conjugate(Bases::template entry<Right>(group_, own_, smaller(first + j, columns - 1), k)));
      }
      SHOAL_UNROLL
      for (int j = 0; j < together; ++j) {
        if (first + j >= columns) break;
        store_product<Left == Right>(i, first + j, last(sums[j]), [&](int row, int column, T value) {
          Bases::template put<P, rows>(group_, own_, operand, row, column, value);
        });
      }
    });
  }

  Level<Real> level;

 private:
  const Group<K>& group_;
  int own_;
  int flipped_ = -1;
};

template <class K, bool Inverts>
struct GroupedProducts : GroupedSvd<K> {
  static SHOAL_DEVICE void finish(const Group<K>& group) {
    SHOAL_UNROLL_BY(1)
    for (int own = 0; own < group.count; ++own) {
      BlockSvd<K> svd(group, own);
      if constexpr (Inverts) {
        send_pinv<K>(svd, group.arguments, group.progress(own).system);
      } else {
        send_polar<K>(svd, group.arguments);
      }
    }
  }
};

template <class K>
SHOAL_DEVICE void gesvd_block(const Arguments& arguments) {
  in_groups<K, GroupedGesvd<K>>(arguments);
}

template <class K>
SHOAL_DEVICE void polar_block(const Arguments& arguments) {
  in_groups<K, GroupedProducts<K, false>>(arguments);
}

template <class K>
SHOAL_DEVICE void pinv_block(const Arguments& arguments) {
  in_groups<K, GroupedProducts<K, true>>(arguments);
}

}  // namespace shoal::device
