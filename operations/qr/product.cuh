// Multiplies the reflectors out: Q = H_0 H_1 ..., some columns at a time.
#pragma once

#include "team/reflector.cuh"

namespace shoal::device {

template <class K>
constexpr int reflector_count = K::m < K::n ? K::m : K::n;

// K::q_group columns of Q. They start as those of the identity, and meet the reflectors from the last to the
// first. Those after a column's own number leave it as it is, and may be skipped.
template <class K, class Held>
class ColumnsOfQ {
  using T = typename K::Element;
  using Values = Column<T, Held::slots>;

 public:
  SHOAL_DEVICE explicit ColumnsOfQ(int first) : first_(first) {
    SHOAL_UNROLL
    for (int j = 0; j < K::q_group; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) columns_[j][r] = Held::number(r) == first + j ? one<T>() : T{};
    }
  }

  // By H_k, from column k of the factors.
  SHOAL_DEVICE void reflect(const Values& factors, int k, T tau) {
    const Reflector<Held, T> step(factors, k, conjugate(tau));
    SHOAL_UNROLL
    for (int j = 0; j < K::q_group; ++j) step.apply(columns_[j]);
  }

  template <class Target>
  SHOAL_DEVICE void store(const Target& target) const {
    SHOAL_UNROLL
    for (int j = 0; j < K::q_group; ++j) {
      if (K::inner % K::q_group != 0 && first_ + j >= K::inner) break;
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (Held::holds(r)) target.store(Held::number(r), first_ + j, columns_[j][r]);
      }
    }
  }

 private:
  int first_;
  Values columns_[K::q_group];
};

}  // namespace shoal::device
