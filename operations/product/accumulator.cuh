// A thread's part of a tile of C: some rows and columns of some systems, summed in its registers.
//
// Each of K::Systems, K::Rows and K::Columns is an axis of the tile:
//   lanes   the threads along it, whose numbers as workers are `step` apart
//   patch   the places along it that each has, in runs of `run` neighbours, which one instruction can load
#pragma once

#include "operands/op.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

template <class Axis>
struct Places {
  static constexpr int in_tile = Axis::lanes * Axis::patch;

  static SHOAL_DEVICE int from_first(int p) {
    return p / Axis::run * Axis::lanes * Axis::run + p % Axis::run;
  }
};

template <class Axis>
SHOAL_DEVICE int first_of(unsigned worker) {
  return static_cast<int>(worker / Axis::step % Axis::lanes) * Axis::run;
}

// The tile P from one of its entries on.
template <class P, class T>
struct InTile {
  T* data;

  SHOAL_DEVICE T& entry(int i, int j) const { return data[i * P::row + j * P::column]; }
  SHOAL_DEVICE T load(int i, int j) const { return entry(i, j); }
  SHOAL_DEVICE InTile from(int i, int j) const { return {&entry(i, j)}; }
};

template <Op Which, class P, class T>
SHOAL_DEVICE Applied<Which, InTile<P, T>> in_system(const Applied<Which, InTile<P, T>>& tile, int k) {
  return {{tile.source.data + k * P::system}};
}

template <class K, class Sum>
using Sums = Sum[K::Systems::patch][K::Columns::patch][K::Rows::patch];

// Calls visit(sum, system, row, column), with the places counted from the thread's first.
template <class K, class AnySums, class Visit>
SHOAL_DEVICE void for_each_sum(AnySums& sums, Visit visit) {
  SHOAL_UNROLL
  for (int k = 0; k < K::Systems::patch; ++k) {
    SHOAL_UNROLL
    for (int j = 0; j < K::Columns::patch; ++j) {
      SHOAL_UNROLL
      for (int i = 0; i < K::Rows::patch; ++i) {
        visit(sums[k][j][i], Places<typename K::Systems>::from_first(k),
              Places<typename K::Rows>::from_first(i), Places<typename K::Columns>::from_first(j));
      }
    }
  }
}

// Where a thread starts to read op(A) or op(B).
struct Start {
  int system;
  int row;
  int column;
};

// Each thread multiplies and adds for itself, taking the terms in order.
template <class K>
struct ByThreads {
  using Sum = typename K::Element;

  static SHOAL_DEVICE unsigned worker() { return thread_index(); }

  static SHOAL_DEVICE Start in_a() {
    return {first_of<typename K::Systems>(worker()), first_of<typename K::Rows>(worker()), 0};
  }
  static SHOAL_DEVICE Start in_b() {
    return {first_of<typename K::Systems>(worker()), 0, first_of<typename K::Columns>(worker())};
  }

  // The compiler loads each entry once, and neighbours together.
  template <int Terms, class A, class B>
  static SHOAL_DEVICE void add(Sums<K, Sum>& sums, const A& a, const B& b) {
    SHOAL_UNROLL
    for (int p = 0; p < Terms; ++p) {
      for_each_sum<K>(sums, [&](Sum& sum, int k, int i, int j) {
        sum = plus_product(sum, in_system(a, k).load(i, p), in_system(b, k).load(p, j));
      });
    }
  }
};

template <class K, class Adder>
class Accumulator {
  using T = typename K::Element;
  static constexpr unsigned workers = K::Systems::lanes * K::Rows::lanes * K::Columns::lanes;

 public:
  // Adds Depth terms. A kept tile has them from `term` on, and any other at the start of its copy for the
  // stage.
  template <int Depth>
  SHOAL_DEVICE void add(int term, int stage) {
    if (!works()) return;
    auto a = tile_from<typename K::A, K::op_a>(Adder::in_a(), K::keeps_a ? 0 : stage)
                 .from(0, K::keeps_a ? term : 0);
    auto b = tile_from<typename K::B, K::op_b>(Adder::in_b(), K::keeps_b ? 0 : stage)
                 .from(K::keeps_b ? term : 0, 0);
    SHOAL_UNROLL_BY(1)
    for (int loop = 0; loop < Depth / K::steps_per_loop; ++loop) {
      Adder::template add<K::steps_per_loop>(sums_, a, b);
      a = a.from(0, K::steps_per_loop);
      b = b.from(K::steps_per_loop, 0);
    }
    Adder::template add<Depth % K::steps_per_loop>(sums_, a, b);
  }

  // Calls update(entry of C's tile, its sum).
  template <class Update>
  SHOAL_DEVICE void finish(Update update) const {
    if (!works()) return;
    const unsigned worker = Adder::worker();
    const auto c = tile_from<typename K::C, Op::none>({first_of<typename K::Systems>(worker),
                                                       first_of<typename K::Rows>(worker),
                                                       first_of<typename K::Columns>(worker)});
    for_each_sum<K>(sums_, [&](const auto& sum, int k, int i, int j) {
      update(in_system(c, k).source.entry(i, j), converted<T>(sum));
    });
  }

 private:
  static SHOAL_DEVICE bool works() { return workers == K::threads || Adder::worker() < workers; }

  template <class P, Op Which>
  static SHOAL_DEVICE auto tile_from(Start start, int stage = 0) {
    using View = InTile<typename P::Tile, T>;
    return Applied<Which, View>{
        {tile_entry<typename P::Tile, T>(start.system, 0, 0) + stage * K::stage_elements}}
        .from(start.row, start.column);
  }

  Sums<K, typename Adder::Sum> sums_ = {};
};

}  // namespace shoal::device
