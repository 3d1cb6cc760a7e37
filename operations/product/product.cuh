// gemm and gemv: C = alpha op(A) op(B) + beta C, where op(A) is K::m x K::k and op(B) is K::k x K::n.
//
// A turn is one tile of C in some consecutive systems, and the blocks take the turns of all the launch's
// batches in rotation. A and B pass through shared memory, K::depth terms of the sums at a time, and each
// thread sums a patch of the tile (product/accumulator.cuh). C then passes through the room that they have
// left.
//
// A shared operand has one tile for all the systems. If it is `kept`, the tile holds every term, and stays
// from turn to turn.
#pragma once

#include "product/tensor_accumulator.cuh"
#include "product/tile_copy.cuh"

namespace shoal::device {

// Where a turn lies in its batch.
template <class K>
struct Turn {
  static constexpr int systems = Places<typename K::Systems>::in_tile;
  static constexpr int rows = Places<typename K::Rows>::in_tile;
  static constexpr int columns = Places<typename K::Columns>::in_tile;
  static constexpr int tiles_down = (K::m - 1) / rows + 1;
  static constexpr int tiles_across = (K::n - 1) / columns + 1;

  SHOAL_DEVICE Turn(const Batch& batch, const Index* of_systems, Index turn) : orders(of_systems) {
    const auto own = static_cast<unsigned long long>(turn - batch.first_turn);
    corner = {static_cast<Index>(own / (tiles_down * tiles_across)) * systems,
              static_cast<int>(own % tiles_down) * rows,
              static_cast<int>(own / tiles_down % tiles_across) * columns};
    extent = {static_cast<int>(smaller<Index>(systems, batch.systems - corner.system)),
              K::m % rows == 0 ? rows : smaller(rows, K::m - corner.row),
              K::n % columns == 0 ? columns : smaller(columns, K::n - corner.column)};
  }

  const Index* orders;  // only with K::padded
  Corner corner;
  Extent extent;
};

// Copies a box of op(P), which is Height x Width, of at most Rows x Columns.
template <Way Which, class K, class P, Op Applied, int Height, int Width, int Rows, int Columns>
SHOAL_DEVICE void copy_box(const Operand& operand, const Index* orders, Corner corner, Extent extent,
                           int stage = 0) {
  constexpr int systems = P::layout == Layout::shared ? 1 : Turn<K>::systems;
  constexpr int rows = Rows < Height ? Rows : Height;
  constexpr int columns = Columns < Width ? Columns : Width;
  if constexpr (systems == 1) extent.systems = 1;
  if constexpr (Applied == Op::none) {
    TileCopy<K, P, Height, systems, rows, columns>::template copy<Which>(operand, orders, corner, extent,
                                                                         stage * K::stage_elements);
  } else {
    TileCopy<K, P, Width, systems, columns, rows>::template copy<Which>(
        operand, orders, {corner.system, corner.column, corner.row},
        {extent.systems, extent.columns, extent.rows}, stage * K::stage_elements);
  }
}

template <class K, int Depth>
SHOAL_DEVICE void fetch_a(const Batch& batch, const Turn<K>& turn, int term, int stage) {
  copy_box<Way::in, K, typename K::A, K::op_a, K::m, K::k, Turn<K>::rows, Depth>(
      batch.a, turn.orders, {turn.corner.system, turn.corner.row, term},
      {turn.extent.systems, turn.extent.rows, Depth}, stage);
}

template <class K, int Depth>
SHOAL_DEVICE void fetch_b(const Batch& batch, const Turn<K>& turn, int term, int stage) {
  copy_box<Way::in, K, typename K::B, K::op_b, K::k, K::n, Depth, Turn<K>::columns>(
      batch.b, turn.orders, {turn.corner.system, term, turn.corner.column},
      {turn.extent.systems, Depth, turn.extent.columns}, stage);
}

template <Way Which, class K>
SHOAL_DEVICE void copy_c(const Batch& batch, const Turn<K>& turn) {
  copy_box<Which, K, typename K::C, Op::none, K::m, K::n, Turn<K>::rows, Turn<K>::columns>(
      batch.c, turn.orders, turn.corner, turn.extent);
}

// What the tile of a kept operand holds.
template <class P>
class Kept {
 public:
  SHOAL_DEVICE bool changes_to(const Operand& operand, int first) {
    const bool changes = operand.data != data_ || first != first_ || (P::ld == open_ld && operand.ld != ld_);
    ld_ = operand.ld;
    data_ = operand.data;
    first_ = first;
    return changes;
  }

 private:
  const void* data_ = nullptr;
  int first_ = 0;
  int ld_ = 0;
};

template <class K, int Depth>
SHOAL_DEVICE void fetch_terms(const Batch& batch, const Turn<K>& turn, int term, int stage) {
  if constexpr (!K::keeps_a) fetch_a<K, Depth>(batch, turn, term, stage);
  if constexpr (!K::keeps_b) fetch_b<K, Depth>(batch, turn, term, stage);
}

// With two K::stages, the next terms arrive in one while those in the other are added.
template <class K, class Adder>
SHOAL_DEVICE void add_terms(const Batch& batch, const Turn<K>& turn, Accumulator<K, Adder>& patch) {
  constexpr int last = (K::k - 1) / K::depth * K::depth;
  constexpr int last_depth = K::k - last;
  constexpr bool even = last_depth == K::depth;
  const auto fetch = [&](int term, int stage) {
    if (even || term < last) {
      fetch_terms<K, K::depth>(batch, turn, term, stage);
    } else {
      fetch_terms<K, last_depth>(batch, turn, term, stage);
    }
  };
  if constexpr (K::stages > 1) fetch(0, 0);
  int stage = 0;
  SHOAL_UNROLL_BY(1)
  for (int term = 0; term <= last; term += K::depth, stage = K::stages - 1 - stage) {
    if constexpr (K::stages == 1) fetch(term, 0);
    await_copies();
    block_barrier();
    if (K::stages > 1 && term < last) fetch(term + K::depth, 1 - stage);
    if (even || term < last) {
      patch.template add<K::depth>(term, stage);
    } else {
      patch.template add<last_depth>(term, stage);
    }
    if (K::stages == 1 || term == last) block_barrier();
  }
}

template <class K, class Adder, class T>
SHOAL_DEVICE void send_product(const Batch& batch, const Turn<K>& turn, const Accumulator<K, Adder>& patch,
                               T alpha) {
  const T beta = converted<T>(batch.beta);
  if (is_zero(beta)) {
    patch.finish([&](T& c, T sum) { c = alpha * sum; });
  } else {
    copy_c<Way::in>(batch, turn);
    await_copies();
    block_barrier();
    patch.finish([&](T& c, T sum) { c = plus_product(beta * c, alpha, sum); });
  }
  block_barrier();
  copy_c<Way::out>(batch, turn);
}

template <class K>
SHOAL_DEVICE void product(const Batches& all) {
  using T = typename K::Element;
  Kept<typename K::A> a;
  Kept<typename K::B> b;
  int current = 0;
  for (Index number = all.first + block_index();;) {
    while (number >= all.batches[current].end_turn) ++current;
    const Batch& batch = all.batches[current];
    const Turn<K> turn(batch, all.orders, number);
    const T alpha = converted<T>(batch.alpha);

    Accumulator<K, typename K::Adder> patch;
    if constexpr (K::k > 0) {
      if (!is_zero(alpha)) {
        if (K::keeps_a && a.changes_to(batch.a, turn.corner.row)) fetch_a<K, K::k>(batch, turn, 0, 0);
        if (K::keeps_b && b.changes_to(batch.b, turn.corner.column)) fetch_b<K, K::k>(batch, turn, 0, 0);
        add_terms(batch, turn, patch);
      }
    }
    send_product(batch, turn, patch, alpha);

    number += block_count();
    if (!(K::keeps_a || K::keeps_b) || number >= all.end) return;
    block_barrier();
  }
}

}  // namespace shoal::device
