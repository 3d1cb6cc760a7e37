// syev by a block, with the contract of eigen/team.cuh. The matrix becomes its vectors where it lies, and a
// thread takes whole rows or columns.
#pragma once

#include "block/residence.cuh"
#include "eigen/ql.cuh"

namespace shoal::device {

template <class K>
class BlockEigen {
  using T = typename K::Element;
  using Real = RealOf<T>;
  static constexpr int n = K::n;

  struct Bands {
    Real (*numbers)[n];

    SHOAL_DEVICE Real& operator()(int band, int i) const { return numbers[band][i]; }
  };
  using Ql = SharedQl<n, Real, Bands>;

  struct Vectors {
    T reflection[n];
    T product[n];  // of the matrix and the reflection
    T phases[n];
  };

 public:
  SHOAL_DEVICE BlockEigen(const Block<K>& block, const Strip<K, n>& a)
      : block_(block),
        a_(a),
        vectors_(block.template region<typename K::Vectors, Vectors>()),
        level_(bring_to_level()),
        ql_({block.template region<typename K::Bands, Real[Ql::bands][n]>()}, block.thread == 0, level_) {}

  SHOAL_DEVICE void solve() {
    T phase = one<T>();
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < n; ++k) reduce(k, phase);
    if constexpr (K::vectors) accumulate();
    SHOAL_UNROLL_BY(1)
    while (ql_.deflate()) {
      ql_.template sweep<false>([&](int j, const Rotation<Real>& rotation) {
        if constexpr (K::vectors)
          each_from(0, [&](int i) { rotation.apply(a_.entry(i, j), a_.entry(i, j + 1)); });
      });
      Block<K>::barrier();
    }
    Block<K>::barrier();
  }

  SHOAL_DEVICE void store(const Arguments& arguments) const {
    report_info(block_, arguments, ql_.info());
    const Index system = own_system(arguments);
    short* const places = block_.template region<typename K::Ranks, short[n]>();
    const Global<Real, typename K::W, n> w(arguments.operands[K::At::w], 0);
    each_from(0, [&](int j) {
      places[j] = static_cast<short>(ql_.place_of(j));
      w.system(system)[w.offset(places[j], 0)] =
          ql_.failed() ? not_a_number<Real>() : level_.restore(ql_.value(j));
    });
    if constexpr (K::vectors) {
      Block<K>::barrier();
      const InMemory<K, typename K::V> v(arguments.operands[K::At::v], system);
      for_each_entry<decltype(v)::by_rows>(block_, a_, [&](int i, int j, int di, int dj) {
        v.store(i + di, places[j + dj], ql_.failed() ? not_a_number<T>() : a_.from(i, j).load(di, dj));
      });
    }
  }

 private:
  // Shares the rows, or the columns, from `first` on among the threads.
  template <class Visit>
  SHOAL_DEVICE void each_from(int first, Visit visit) const {
    SHOAL_UNROLL
    for (int start = 0; start < n; start += K::threads) {
      if (const int i = first + start + block_.thread; i < n) visit(i);
    }
  }

  // Each warp adds the terms from `first` on up for itself.
  template <class Add>
  SHOAL_DEVICE Real sum_from(int first, Add add) const {
    Real sum = 0;
    for (int i = first + block_.lane; i < n; i += warp_lanes) sum = add(sum, i);
    return Warp::sum(sum);
  }

  // Also fills in the other triangle.
  SHOAL_DEVICE Level<Real> bring_to_level() const {
    unsigned size = 0;
    each_from(0, [&](int i) {
      for (int j = 0; j <= i; ++j) size = larger(size, rough_size(load_entry<K::whole>(a_, i, j)));
    });
    // The exponent lies in the half that a vote holds.
    const Level<Real> level(
        block_.max(size >> 16, block_.template region<typename K::Votes, typename Block<K>::Votes>()) << 16);
    each_from(0, [&](int i) {
      for (int j = 0; j <= i; ++j) {
        const T entry = level.raise(load_entry<K::whole>(a_, i, j));
        a_.store(j, i, conjugate(entry));
        a_.store(i, j, entry);
      }
    });
    Block<K>::barrier();
    return level;
  }

  // Leaves reflection k in column k.
  SHOAL_DEVICE void reduce(int k, T& phase) {
    T* const column = a_.column(k);
    T* const u = vectors_.reflection;
    T* const product = vectors_.product;
    const Reflection<T> reflection(k + 1 < n ? column[k + 1] : T{}, sum_from(k + 2, [&](Real sum, int i) {
                                     return plus_real_product(sum, column[i], column[i]);
                                   }));
    if (block_.thread == 0) {
      vectors_.phases[k] = phase;
      ql_.d(k) = real_part(column[k]);
      ql_.e(k) = made_real(reflection.beta, phase);
    }
    each_from(k + 1, [&](int i) { u[i] = i == k + 1 ? reflection.first : column[i] * reflection.factor; });
    Block<K>::barrier();
    each_from(k + 1, [&](int i) {
      T sum{};
      SHOAL_UNROLL_BY(4)
      for (int j = k + 1; j < n; ++j) sum = plus_product(sum, a_.load(i, j), u[j]);
      product[i] = sum;
      column[i] = u[i];
    });
    Block<K>::barrier();
    const Real dot =
        sum_from(k + 1, [&](Real sum, int i) { return plus_real_product(sum, u[i], product[i]); });
    each_from(k + 1, [&](int i) {
      const T own = u[i];
      const T w = plus_multiple(product[i], own, -dot);
      SHOAL_UNROLL_BY(4)
      for (int j = k + 1; j < n; ++j)
        a_.store(i, j,
                 minus_product(minus_product(a_.load(i, j), own, conjugate(product[j])), w, conjugate(u[j])));
    });
    Block<K>::barrier();
  }

  // From the last reflection back. Each makes way for the vectors once it has been applied.
  SHOAL_DEVICE void accumulate() const {
    SHOAL_UNROLL_BY(1)
    for (int top = n - 1; top >= 0; --top) {
      each_from(top, [&](int j) {
        T* const column = a_.column(j);
        column[top] = j == top ? vectors_.phases[top] : T{};
        for (int i = top + 1; j == top && i < n; ++i) column[i] = T{};
        if (top == 0) return;
        const T* const u = a_.column(top - 1);
        T dot{};
        SHOAL_UNROLL_BY(4)
        for (int i = top; i < n; ++i) dot = plus_product(dot, conjugate(u[i]), column[i]);
        SHOAL_UNROLL_BY(4)
        for (int i = top; i < n; ++i) column[i] = minus_product(column[i], u[i], dot);
      });
      Block<K>::barrier();
    }
  }

  const Block<K>& block_;
  Strip<K, n> a_;
  Vectors& vectors_;
  Level<Real> level_;
  Ql ql_;
};

template <class K>
SHOAL_DEVICE void syev_block(const Arguments& arguments) {
  const Block<K> block;
  with_resident(block, arguments, [&](const Strip<K, K::n>& a) {
    BlockEigen<K> eigen(block, a);
    eigen.solve();
    eigen.store(arguments);
  });
}

}  // namespace shoal::device
