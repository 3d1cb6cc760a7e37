// A thread's part of a tile of C: some rows and columns of some systems, summed in its registers.
//
// Each of K::Systems, K::Rows and K::Columns is an axis of the tile:
//   lanes   the threads along it, which are `step` apart in the block
//   patch   the places along it that each has, in runs of `run` neighbours, which one instruction can load
#pragma once

#include "op.cuh"
#include "tile.cuh"

namespace shoal::device {

template <class Axis>
class Places {
 public:
  static constexpr int in_tile = Axis::lanes * Axis::patch;

  SHOAL_DEVICE explicit Places(unsigned thread)
      : first_(static_cast<int>(thread / Axis::step % Axis::lanes) * Axis::run) {}

  SHOAL_DEVICE int first() const { return first_; }
  static SHOAL_DEVICE int from_first(int p) {
    return p / Axis::run * Axis::lanes * Axis::run + p % Axis::run;
  }

 private:
  int first_;
};

// The tile P from one of its entries on.
template <class P, class T>
struct InTile {
  T* data;

  SHOAL_DEVICE T& entry(int i, int j) const { return data[i * P::row + j * P::column]; }
  SHOAL_DEVICE T load(int i, int j) const { return entry(i, j); }
  SHOAL_DEVICE InTile from(int i, int j) const { return {&entry(i, j)}; }
  SHOAL_DEVICE InTile in_system(int k) const { return {data + k * P::system}; }
};

template <class K>
class Patch {
  using T = typename K::Element;
  using Systems = Places<typename K::Systems>;
  using Rows = Places<typename K::Rows>;
  using Columns = Places<typename K::Columns>;
  static constexpr unsigned workers = K::Systems::lanes * K::Rows::lanes * K::Columns::lanes;

 public:
  SHOAL_DEVICE Patch() : systems_(woven()), rows_(woven()), columns_(woven()) {}

  // Adds the products of Depth columns of op(A)'s tile, from `in_a` on, and rows of op(B)'s, from `in_b` on.
  template <int Depth>
  SHOAL_DEVICE void add(int in_a, int in_b) {
    if (!works()) return;
    auto a = Applied<K::op_a, InTile<typename K::A::Tile, T>>{own<typename K::A>()}.from(rows_.first(), in_a);
    auto b =
        Applied<K::op_b, InTile<typename K::B::Tile, T>>{own<typename K::B>()}.from(in_b, columns_.first());
    SHOAL_UNROLL_BY(1)
    for (int loop = 0; loop < Depth / K::steps_per_loop; ++loop) {
      add_steps<K::steps_per_loop>(a, b);
      a = a.from(0, K::steps_per_loop);
      b = b.from(K::steps_per_loop, 0);
    }
    add_steps<Depth % K::steps_per_loop>(a, b);
  }

  // Calls update(entry of C's tile, its sum).
  template <class Update>
  SHOAL_DEVICE void finish(Update update) const {
    if (!works()) return;
    const auto c = own<typename K::C>().from(rows_.first(), columns_.first());
    for_each_sum(sums_, [&](const T& sum, int k, int i, int j) { update(c.in_system(k).entry(i, j), sum); });
  }

 private:
  // Shared memory serves wide loads twice as fast if, in every four threads, two pairs each read one address.
  // So neighbours take turns between two lines of K::weave threads.
  static SHOAL_DEVICE unsigned woven() {
    const unsigned thread = static_cast<unsigned>(thread_index()) % K::threads;
    if constexpr (K::weave == 0) {
      return thread;
    } else {
      return thread / 2 % K::weave + (thread % 2 + thread / (2 * K::weave) * 2) * K::weave;
    }
  }

  static SHOAL_DEVICE bool works() { return workers == K::threads || woven() < workers; }

  template <class P>
  SHOAL_DEVICE InTile<typename P::Tile, T> own() const {
    return {tile_entry<typename P::Tile, T>(systems_.first(), 0, 0)};
  }

  template <class Sums, class Visit>
  static SHOAL_DEVICE void for_each_sum(Sums& sums, Visit visit) {
    SHOAL_UNROLL
    for (int k = 0; k < K::Systems::patch; ++k) {
      SHOAL_UNROLL
      for (int j = 0; j < K::Columns::patch; ++j) {
        SHOAL_UNROLL
        for (int i = 0; i < K::Rows::patch; ++i)
          visit(sums[k][j][i], Systems::from_first(k), Rows::from_first(i), Columns::from_first(j));
      }
    }
  }

  // The compiler loads each entry once, and neighbours together.
  template <int Steps, class A, class B>
  SHOAL_DEVICE void add_steps(const A& a, const B& b) {
    SHOAL_UNROLL
    for (int p = 0; p < Steps; ++p) {
      for_each_sum(sums_, [&](T& sum, int k, int i, int j) {
        sum = plus_product(sum, A{a.source.in_system(k)}.load(i, p), B{b.source.in_system(k)}.load(p, j));
      });
    }
  }

  Systems systems_;
  Rows rows_;
  Columns columns_;
  T sums_[K::Systems::patch][K::Columns::patch][K::Rows::patch] = {};
};

}  // namespace shoal::device
