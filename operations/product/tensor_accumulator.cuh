// A warp adds eight terms at a time to its threads' patches, on the FP64 tensor cores. Single precision is
// widened for them: they are as fast as its own multiply-adds, which compete for the register banks.
//
// Lane 4 g + t is the g-th of eight along the rows, and the t-th of four along the wide axis: the columns, or
// with K::across_systems the systems that share A. Two rows by two neighbours on that axis are a fragment of
// C.
#pragma once

#include "base/fragments.cuh"
#include "product/accumulator.cuh"

namespace shoal::device {

template <class T>
struct Widened {
  using Type = double;
};
template <class Real>
struct Widened<Complex<Real>> {
  using Type = Complex<double>;
};

template <class K>
class ByTensorCores {
  using Systems = typename K::Systems;
  using Columns = typename K::Columns;
  using Rows = Places<typename K::Rows>;
  static constexpr int wide_patch = Systems::patch * Columns::patch;

 public:
  using Sum = typename Widened<typename K::Element>::Type;

  static SHOAL_DEVICE unsigned worker() { return worker_at(member()); }

  static SHOAL_DEVICE Start in_a() {
    return {first_of<Systems>(worker()), first_of<typename K::Rows>(worker()), member()};
  }

  // A lane holds the terms of the g-th of a fragment's eight columns, which is another lane's.
  static SHOAL_DEVICE Start in_b() {
    const unsigned owner = worker_at(group() / 2);
    const int second = group() % 2;
    return {first_of<Systems>(owner) + (K::across_systems ? second : 0), member(),
            first_of<Columns>(owner) + (K::across_systems ? 0 : second)};
  }

  template <int Terms, class A, class B>
  static SHOAL_DEVICE void add(Sums<K, Sum>& sums, const A& a, const B& b) {
    SHOAL_UNROLL
    for (int p = 0; p < Terms; p += 8) {
      const auto exists = [&](int term) { return term + 4 <= Terms || term + member() < Terms; };
      SHOAL_UNROLL
      for (int w = 0; w < wide_patch; w += 2) {
        const auto column = K::across_systems ? in_system(b, Places<Systems>::from_first(w))
                                              : b.from(0, Places<Columns>::from_first(w));
        const Sum of_b[] = {exists(p) ? converted<Sum>(column.load(p, 0)) : Sum{},
                            exists(p + 4) ? converted<Sum>(column.load(p + 4, 0)) : Sum{}};
        SHOAL_UNROLL
        for (int i = 0; i < K::Rows::patch; i += 2) {
          const auto sum = [&](int e) -> Sum& {
            return K::across_systems ? sums[w + e % 2][0][i + e / 2] : sums[0][w + e % 2][i + e / 2];
          };
          Sum of_a[4];
          Sum of_c[4];
          SHOAL_UNROLL
          for (int e = 0; e < 4; ++e) {
            of_a[e] =
                -(exists(p + e / 2 * 4) ? converted<Sum>(a.load(Rows::from_first(i + e % 2), p + e / 2 * 4))
                                        : Sum{});
            of_c[e] = sum(e);
          }
          minus_product(of_c, of_a, of_b);
          SHOAL_UNROLL
          for (int e = 0; e < 4; ++e) sum(e) = of_c[e];
        }
      }
    }
  }

 private:
  static SHOAL_DEVICE int group() {
    return static_cast<int>(static_cast<unsigned>(thread_index()) % warp_lanes / 4);
  }
  static SHOAL_DEVICE int member() { return static_cast<int>(static_cast<unsigned>(thread_index()) % 4); }

  static SHOAL_DEVICE unsigned worker_at(int t) {
    constexpr unsigned warps_down = K::Rows::lanes / 8;
    const unsigned warp = static_cast<unsigned>(thread_index()) / warp_lanes;
    return group() + warp % warps_down * 8 + (t + warp / warps_down * 4) * K::Rows::lanes;
  }
};

}  // namespace shoal::device
