// A matrix that a team only reads, for solves with either triangle of op(A).
#pragma once

#include "operands/in_memory.cuh"
#include "team/rhs.cuh"
#include "team/streamed.cuh"

namespace shoal::device {

// It is held in registers, or else streamed past the right-hand sides.
template <class K>
class Triangles {
  static constexpr bool held = !K::streams;

 public:
  // Ends every fetch so far.
  SHOAL_DEVICE Triangles(const MatrixAccess<K>& a, const Share<K>& share, const Arguments& arguments)
      : a_{{arguments.operands[K::At::a], share.own_system()}} {
    if constexpr (held) {
      receive_matrix<K, K::op>(a, columns_);
    } else {
      Share<K>::await();
    }
  }

  SHOAL_DEVICE auto diagonal(const MatrixAccess<K>& a) const {
    if constexpr (held) {
      return Diagonal(load_diagonal<K, K::op>(a));
    } else {
      return StreamedDiagonal<typename K::Element>{};
    }
  }

  template <Triangle Which, class AnyDiagonal>
  SHOAL_DEVICE void solve(const AnyDiagonal& diagonal, Entries<K>* x) const {
    if constexpr (held) {
      substitute<K, Which>(columns_, diagonal, x);
    } else if constexpr (K::A::layout != Layout::interleaved &&
                         InMemory<K, typename K::A>::by_rows == (K::op == Op::none)) {
      substitute_along_rows<RowsOf<K>, K::rhs_width, K::steps_per_loop, Which>(a_, diagonal, x);
    } else {
      substitute_streamed<RowsOf<K>, K::rhs_width, K::steps_per_loop, Which>(a_, diagonal, x);
    }
  }

 private:
  Applied<K::op, InMemory<K, typename K::A>> a_;
  Entries<K> columns_[held ? K::n : 1];
};

}  // namespace shoal::device
