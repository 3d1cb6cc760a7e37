// K::down x K::across threads that share a matrix. Thread (p, q) has the rows p, p + down, ... of the columns
// q, q + across, ..., so its part shrinks in both directions as a reduction goes on.
#pragma once

#include "spectral/group.cuh"

namespace shoal::device {

template <class K>
struct Grid {
  static constexpr int down = K::down;
  static constexpr int across = K::across;
  static constexpr int threads = down * across;
  static constexpr int warps = (threads + warp_lanes - 1) / warp_lanes;
  static constexpr int in_a_block = K::threads / threads;
  // The steps that share their instructions, and so work on the same part of a patch.
  static constexpr int stage = K::stage;

  SHOAL_DEVICE explicit Grid(unsigned thread)
      : index(in_a_block == 1 ? 0 : thread / threads),
        member(thread % threads),
        p(woven ? (member & 1) | (member >> 1 & (down - 2)) : member & (down - 1)),
        q(woven ? (member >> 1 & 1) | (member / down & ~1) : member / down) {}

  static SHOAL_DEVICE void barrier() {
    if constexpr (warps == 1) {
      warp_barrier();
    } else {
      block_barrier();
    }
  }

  // Adds each of the values from `first` on up over the threads that have the same columns.
  template <class T, int Count>
  static SHOAL_DEVICE void sum_down(Column<T, Count>& values, int first) {
    SHOAL_UNROLL
    for (int bit = 1; bit < down; bit *= 2) add_from(values, first, woven && bit > 1 ? 2 * bit : bit);
  }

  // The same over those threads of a warp that have the same rows.
  template <class T, int Count>
  static SHOAL_DEVICE void sum_across(Column<T, Count>& values, int first) {
    SHOAL_UNROLL
    for (int bit = 1; bit < across / warps; bit *= 2)
      add_from(values, first, woven && bit == 1 ? 2 : down * bit);
  }

  // Calls step(start, k) for each k from First up to End, or down if Backwards. `start` is the first of k's
  // stage, and is a constant if the matrix is in registers.
  template <int First, int End, bool Backwards = false, class Step>
  static SHOAL_DEVICE void in_stages(Step step) {
    constexpr int stages = (End + stage - 1) / stage;
    const auto run = [&](int number) {
      const int start = (Backwards ? stages - 1 - number : number) * stage;
      const int low = larger(start, First);
      const int high = smaller(start + stage, End);
      SHOAL_UNROLL_BY(1)
      for (int k = low; k < high; ++k) step(start, Backwards ? low + high - 1 - k : k);
    };
    if constexpr (K::in_registers) {
      SHOAL_UNROLL
      for (int number = 0; number < stages; ++number) run(number);
    } else {
      SHOAL_UNROLL_BY(1)
      for (int number = 0; number < stages; ++number) run(number);
    }
  }

  int index;  // in the block
  int member;
  int p;
  int q;

 private:
  // Four neighbouring lanes make a square. Two then share each row and each column, and shared memory serves
  // such pairs twice as fast.
  static constexpr bool woven = down > 1 && down<warp_lanes && across> 1;

  template <class T, int Count>
  static SHOAL_DEVICE void add_from(Column<T, Count>& values, int first, int distance) {
    SHOAL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i >= first) values[i] = values[i] + Warp::broadcast(values[i], Warp::lane() ^ distance);
    }
  }
};

// A thread's part of a matrix of Height rows and Width columns, with zeros past both. Unless K::in_registers,
// a column at a time passes through the registers. The last K::near_columns, which are worked on longest,
// then lie in shared memory, and the others in the workspace.
template <class K, int Height, int Width = K::n>
class Patch {
  using T = typename K::Element;
  using Threads = Grid<K>;

 public:
  static constexpr int slots = (Height + K::down - 1) / K::down;
  static constexpr int columns = (Width + K::across - 1) / K::across;
  using Entries = Column<T, slots>;

  SHOAL_DEVICE Patch(const Threads& grid, const Group<K>& group)
      : grid_(grid),
        near_(group.near_patches() + grid.index * Threads::threads + grid.member),
        far_(group.far_patches() + grid.index * Threads::threads + grid.member) {}

  SHOAL_DEVICE T& operator()(int r, int c) {
    if constexpr (K::in_registers) {
      return own_[c][r];
    } else {
      constexpr int far_columns = columns > K::near_columns ? columns - K::near_columns : 0;
      Whole<T>* const entries =
          c < far_columns ? far_ + c * slots * K::threads : near_ + (c - far_columns) * slots * K::threads;
      return entries[r * K::threads].value;
    }
  }

  // Of the row or the column k, which lies in the stage `start`.
  SHOAL_DEVICE T in_row(int start, int k, int c) {
    return chosen<K::down, slots>(start, k, [&](int r) { return (*this)(r, c); });
  }
  SHOAL_DEVICE T in_column(int start, int k, int r) {
    return chosen<K::across, columns>(start, k, [&](int c) { return (*this)(r, c); });
  }

  SHOAL_DEVICE int row(int r) const { return r * K::down + grid_.p; }
  SHOAL_DEVICE int column(int c) const { return c * K::across + grid_.q; }
  SHOAL_DEVICE bool has_row(int r) const { return (r + 1) * K::down <= Height || row(r) < Height; }
  SHOAL_DEVICE bool has_column(int c) const {
    return Width % K::across == 0 || c < columns - 1 || column(c) < Width;
  }

  // These visit what is left from the stage `start` on.
  template <class Visit>
  static SHOAL_DEVICE void each_row(int start, Visit visit) {
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      if (r >= start / K::down) visit(r);
    }
  }
  template <class Visit>
  static SHOAL_DEVICE void each_column(int start, Visit visit) {
    if constexpr (K::in_registers) {
      SHOAL_UNROLL
      for (int c = 0; c < columns; ++c) {
        if (c >= start / K::across) visit(c);
      }
    } else {
      SHOAL_UNROLL_BY(1)
      for (int c = start / K::across; c < columns; ++c) visit(c);
    }
  }
  template <class Visit>
  static SHOAL_DEVICE void each_entry(Visit visit) {
    each_column(0, [&](int c) { each_row(0, [&](int r) { visit(r, c); }); });
  }

  SHOAL_DEVICE Entries entries(int start, int c) {
    Entries x{};
    each_row(start, [&](int r) { x[r] = (*this)(r, c); });
    return x;
  }

  // Calls use(c, x, product) for each column x, with the product of u' and the whole column. The rows start
  // from the stage `start`, and the columns from `left`.
  template <class Use>
  SHOAL_DEVICE void with_products(const Entries& u, int start, int left, Use use) {
    const auto own_product = [&](const Entries& x) {
      T sum{};
      each_row(start, [&](int r) { sum = plus_product(sum, conjugate(u[r]), x[r]); });
      return sum;
    };
    if constexpr (K::in_registers) {
      Column<T, columns> sums;
      each_column(left, [&](int c) { sums[c] = own_product(own_[c]); });
      Threads::sum_down(sums, left / K::across);
      each_column(left, [&](int c) { use(c, own_[c], sums[c]); });
    } else {
      each_column(left, [&](int c) {
        const Entries x = entries(start, c);
        Column<T, 1> sum{{own_product(x)}};
        Threads::sum_down(sum, 0);
        use(c, x, sum[0]);
      });
    }
  }

  // Multiplies by I - u u' from the left.
  SHOAL_DEVICE void reflect(const Entries& u, int start, int left) {
    with_products(u, start, left, [&](int c, const Entries& x, T product) {
      each_row(start, [&](int r) { (*this)(r, c) = minus_product(x[r], u[r], product); });
    });
  }

 private:
  template <int Step, int Count, class Entry>
  static SHOAL_DEVICE T chosen(int start, int k, Entry entry) {
    if constexpr (!K::in_registers) return entry(k / Step);
    T found = entry(start / Step);
    SHOAL_UNROLL
    for (int i = 1; i < K::stage / Step; ++i) {
      if (start / Step + i < Count) found = pick(k >= start + i * Step, entry(start / Step + i), found);
    }
    return found;
  }

  Threads grid_;
  Whole<T>* near_;
  Whole<T>* far_;
  Entries own_[K::in_registers ? columns : 1];
};

}  // namespace shoal::device
