// geqrf, gels and qr by a block, with the contracts of qr/team.cuh.
#pragma once

#include "block/residence.cuh"
#include "block/substitution.cuh"
#include "qr/dependence.cuh"
#include "qr/panels.cuh"
#include "qr/product.cuh"
#include "qr/range.cuh"

namespace shoal::device {

// Notes the exponent by which it multiplies each column.
template <class K, int Most>
SHOAL_DEVICE void bring_in_range(const Block<K>& block, const Strip<K, Most>& strip, short* exponents) {
  SHOAL_UNROLL_BY(1)
  for (int j = block.warp; j < strip.end; j += Block<K>::warps) {
    WarpColumn<K> column(strip.column(j));
    const int exponent = exponent_into_range<RealOf<typename K::Element>>(
        size_of_column<typename WarpColumn<K>::Held>(column.values));
    if (block.lane == 0) exponents[j] = static_cast<short>(exponent);
    if (exponent == 0) continue;
    scale_column(column.values, exponent);
    column.store();
  }
  Block<K>::barrier();
}

// A view that stores R as it would be had its columns not been scaled.
template <class K>
struct Unscaled {
  using T = typename K::Element;
  using Stored = typename K::A;
  static constexpr bool by_rows = InMemory<K, Stored>::by_rows;

  SHOAL_DEVICE void store(int i, int j, T value) const {
    view.store(i, j, row + i > column + j ? value : value * power_of_two<RealOf<T>>(-exponents[column + j]));
  }
  SHOAL_DEVICE Unscaled from(int i, int j) const { return {view.from(i, j), exponents, row + i, column + j}; }

  InMemory<K, Stored> view;
  const short* exponents;
  int row = 0;
  int column = 0;
};

// rhs = Q' rhs, unless it was carried through the factorisation.
template <class K>
SHOAL_DEVICE void apply_reflectors(const Block<K>& block, const Strip<K, K::n>& a,
                                   const typename K::Element* taus, const Strip<K, K::rhs_width>& rhs,
                                   bool vanishes) {
  SHOAL_UNROLL_BY(1)
  for (int j = block.warp; j < rhs.end && (vanishes || !K::carries_rhs); j += Block<K>::warps) {
    WarpColumn<K> column(rhs.column(j));
    if (vanishes) column.values = all_as_residual<typename WarpColumn<K>::Held>(column.values, K::n);
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < (K::carries_rhs ? 0 : K::n); ++k)
      typename WarpColumn<K>::Step(WarpColumn<K>(a.column(k)).values, k, taus[k]).apply(column.values);
    column.store();
  }
  Block<K>::barrier();
}

// For every thread.
template <class K>
SHOAL_DEVICE int first_dependent(const Block<K>& block, const Strip<K, K::n>& r,
                                 const Divisor<typename K::Element>* diagonal) {
  using T = typename K::Element;
  using Held = Rows<K::n, Warp>;
  auto& votes = block.template region<typename K::Votes, typename Block<K>::Votes>();
  // Nearly always there is no suspect, and a thread for each column shows that sooner.
  const int suspect = block.first_where(votes, [&](int k) {
    unsigned size = 0;
    SHOAL_UNROLL_BY(8)
    for (int i = 0; i <= k; ++i) size = with_size_of(size, r.load(i, k));
    return may_depend(r.load(k, k), size);
  });
  if (suspect == 0) return 0;
  Block<K>::barrier();
  return block.template first_where<warp_lanes>(votes, [&](int k) {
    if (is_zero(r.load(k, k))) return true;
    Column<T, Held::slots> column;
    SHOAL_UNROLL
    for (int slot = 0; slot < Held::slots; ++slot) column[slot] = r.load(smaller(Held::number(slot), k), k);
    return may_depend(r.load(k, k), size_of_column<Held>(column)) &&
           depends<Held, K::n, T, false>(
               k, [&](int slot, int j) { return r.load(Held::row(slot), j); },
               [&](T z, int /*slot*/, int j) { return z / diagonal[j]; });
  });
}

// For every thread.
template <class K>
SHOAL_DEVICE bool all_zero(const Block<K>& block, const Strip<K, K::n>& r) {
  bool found = false;
  SHOAL_UNROLL_BY(1)
  for (int e = block.lane; e < K::n * K::n; e += warp_lanes) found |= !is_zero(r.load(e % K::n, e / K::n));
  return !warp_any(found);
}

// Calls use(factors, taus, exponents). Each column of A was multiplied by two to its exponent. So were the
// Carried columns that follow A, which then become Q' times what they were.
template <int Carried = 0, class K, class Use>
SHOAL_DEVICE void with_qr(const Block<K>& block, const Arguments& arguments, Use use) {
  auto* const taus = block.template region<typename K::Taus, typename K::Element[reflector_count<K>]>();
  short* const exponents = block.template region<typename K::ColumnExponents, short[K::n + Carried]>();
  with_resident(block, arguments, [&](const Strip<K, K::n>& a) {
    const Strip<K, K::n + Carried> all{a.data, 0, K::n + Carried};
    bring_in_range(block, all, exponents);
    factor_qr(block, all, taus);
    if constexpr (K::writes_factors) {
      const Index system = own_system<K>(arguments);
      store_strip(block, a, Unscaled<K>{{arguments.operands[K::At::a], system}, exponents});
      if (K::needs_tau || arguments.operands[K::At::tau].data != nullptr) {
        const Global<typename K::Element, typename K::Tau, reflector_count<K>> tau(
            arguments.operands[K::At::tau], 0);
        auto* const own = tau.system(system);
        for (int k = block.thread; k < reflector_count<K>; k += K::threads) own[tau.offset(k, 0)] = taus[k];
      }
    }
    use(a, taus, exponents);
  });
}

template <class K>
SHOAL_DEVICE void geqrf_block(const Arguments& arguments) {
  const Block<K> block;
  with_qr(block, arguments, [&](const auto&... /*factors*/) { report_info(block, arguments, 0); });
}

template <class K>
SHOAL_DEVICE void store_r(const Block<K>& block, const Arguments& arguments, const Strip<K, K::n>& a,
                          const short* exponents) {
  using T = typename K::Element;
  using Memory = Global<T, typename K::R, K::inner>;
  const Memory memory(arguments.operands[K::At::r], 0);
  T* const r = memory.system(own_system<K>(arguments));
  for_each_entry<Memory::columns_adjacent>(block, a, [&](int i, int j, int di, int dj) {
    if (i + di >= K::inner) return;
    r[memory.offset(i + di, j + dj)] =
        i + di > j + dj ? T{} : a.load(i + di, j + dj) * power_of_two<RealOf<T>>(-exponents[j + dj]);
  });
}

// Each warp makes its own columns, so none waits for another.
template <class K>
SHOAL_DEVICE void store_q(const Block<K>& block, const Arguments& arguments, const Strip<K, K::n>& a,
                          const typename K::Element* taus) {
  const InMemory<K, typename K::Q> q(arguments.operands[K::At::q], own_system<K>(arguments));
  SHOAL_UNROLL_BY(1)
  for (int first = block.warp * K::q_group; first < K::inner; first += Block<K>::warps * K::q_group) {
    ColumnsOfQ<K, typename WarpColumn<K>::Held> columns(first);
    SHOAL_UNROLL_BY(1)
    for (int k = smaller(first + K::q_group, reflector_count<K>) - 1; k >= 0; --k)
      columns.reflect(WarpColumn<K>(a.column(k)).values, k, taus[k]);
    columns.store(q);
  }
}

template <class K>
SHOAL_DEVICE void qr_block(const Arguments& arguments) {
  const Block<K> block;
  with_qr(
      block, arguments,
      [&](const Strip<K, K::n>& a, [[maybe_unused]] const typename K::Element* taus, const short* exponents) {
        report_info(block, arguments, 0);
        store_r(block, arguments, a, exponents);
        if constexpr (K::forms_q) store_q(block, arguments, a, taus);
      });
}

template <class K>
SHOAL_DEVICE void gels_block(const Arguments& arguments) {
  using T = typename K::Element;
  const Block<K> block;
  Divisor<T>* const diagonal = divisors_in<typename K::Diagonal>(block);
  BlockRhs<K> rhs(block, arguments);
  if constexpr (K::carries_rhs) rhs.fetch();
  constexpr int carried = K::carries_rhs ? K::rhs_width : 0;
  with_qr<carried>(block, arguments, [&](const Strip<K, K::n>& a, const T* taus, short* exponents) {
    for (int i = block.thread; i < K::n; i += K::threads) diagonal[i] = pivot_divisor(a.load(i, i));
    Block<K>::barrier();
    int info = first_dependent(block, a, diagonal);
    const bool vanishes = info == 1 && all_zero(block, a);
    if (vanishes) info = 0;
    report_info(block, arguments, info);
    short* const of_b = exponents + K::n;
    do {
      const auto strip = rhs.strip();
      if constexpr (!K::carries_rhs) {
        rhs.fetch();
        await_entries<K>();
        bring_in_range(block, strip, of_b);
      }
      apply_reflectors(block, a, taus, strip, vanishes);
      substitute_up(block, a, SharedDiagonal<T>{diagonal}, strip);
      for_each_entry<false>(block, strip, [&](int i, int j, int di, int dj) {
        T& x = strip.from(i, j).entry(di, dj);
        x = x * power_of_two<RealOf<T>>((i + di < K::n ? exponents[i + di] : 0) - of_b[j + dj]);
      });
      Block<K>::barrier();
      rhs.store(info != 0);
    } while (rhs.next());
  });
}

}  // namespace shoal::device
