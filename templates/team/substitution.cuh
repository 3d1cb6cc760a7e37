// Forward and back substitution, for K::rhs_width right-hand sides, with a triangle of the columns `a`.
#pragma once

#include "base/division.cuh"
#include "team/rows.cuh"

namespace shoal::device {

enum class Triangle { lower, upper };

struct UnitDiagonal {
  template <class T>
  SHOAL_DEVICE T divide(T entry, int /*r*/) const {
    return entry;
  }
};

template <class T, int Slots>
class Diagonal {
 public:
  SHOAL_DEVICE explicit Diagonal(const Column<T, Slots>& entries) {
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) divisors_[r] = Divisor<T>(entries[r]);
  }

  template <class Entry>
  SHOAL_DEVICE Entry divide(Entry entry, int r) const {
    return entry / divisors_[r];
  }

 private:
  Column<Divisor<T>, Slots> divisors_;
};

template <class K, Triangle Which, class AnyDiagonal>
SHOAL_DEVICE void substitute(const Entries<K>* a, const AnyDiagonal& diagonal, Entries<K>* b) {
  using Held = RowsOf<K>;
  SHOAL_UNROLL
  for (int step = 0; step < K::n - 1; ++step) {
    const int k = Which == Triangle::lower ? step : K::n - 1 - step;
    const int slot = k / K::lanes;
    SHOAL_UNROLL
    for (int j = 0; j < K::rhs_width; ++j) {
      const auto x = Held::Team::broadcast(diagonal.divide(b[j][slot], slot), k % K::lanes);
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        const bool waiting = Which == Triangle::lower ? Held::below(r, k) : Held::above(r, k);
        if (waiting) b[j][r] = minus_product(b[j][r], a[k][r], x);
      }
    }
  }
  SHOAL_UNROLL
  for (int j = 0; j < K::rhs_width; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) b[j][r] = diagonal.divide(b[j][r], r);
  }
}

}  // namespace shoal::device
