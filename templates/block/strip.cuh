// A block kernel's matrix in shared memory, and its copies to and from global memory.
#pragma once

#include "block/block.cuh"
#include "operands/in_memory.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

template <class K>
constexpr bool on_chip = K::strip == K::n;

// Columns `first` up to `end` of some matrix, at most Most of them, in shared memory. K::ld is odd, so that
// neither a row nor a column meets a bank conflict.
template <class K, int Most>
struct Strip {
  using T = typename K::Element;

  // At a column of the block's tile.
  static SHOAL_DEVICE Strip at(const Block<K>& block, int place, int first, int end) {
    return {reinterpret_cast<T*>(block.shared) + place * K::ld, first, end};
  }

  SHOAL_DEVICE int width() const { return end - first; }
  SHOAL_DEVICE T* column(int j) const { return data + (j - first) * K::ld; }
  SHOAL_DEVICE T& entry(int i, int j) const { return column(j)[i]; }
  SHOAL_DEVICE T load(int i, int j) const { return entry(i, j); }
  SHOAL_DEVICE void store(int i, int j, T value) const { entry(i, j) = value; }
  SHOAL_DEVICE Strip from(int i, int j) const { return {&entry(i, j), 0, end - j}; }

  SHOAL_DEVICE Strip from_column(int j) const { return {column(j), j, end}; }
  template <int Count>
  SHOAL_DEVICE Strip<K, Count> leading() const {
    return {data, first, smaller(end, first + Count)};
  }

  T* data;
  int first;
  int end;
};

// A loop in which a Group of steps shares one test and the arithmetic of one index.
template <int Group, int Step, class Visit>
SHOAL_DEVICE void in_groups(int index, int end, Visit visit) {
  SHOAL_UNROLL_BY(1)
  for (; index + (Group - 1) * Step < end; index += Group * Step) {
    SHOAL_UNROLL
    for (int more = 0; more < Group * Step; more += Step) visit(index, more);
  }
  if constexpr (Group > 1) in_groups<(Group + 3) / 4, Step>(index, end, visit);
}

// Shares a strip's entries among the threads, with a warp's lanes along a row or along a column. An entry
// comes as (i + di, j + dj), in which di and dj are constants once the loops are unrolled.
template <bool ByRows, class K, int Most, class Visit>
SHOAL_DEVICE void for_each_entry(const Block<K>& block, const Strip<K, Most>& strip, Visit visit) {
  constexpr int warps = Block<K>::warps;
  if constexpr (ByRows && Most >= 8) {
    for (int j = strip.first + block.lane; j < strip.end; j += warp_lanes) {
      in_groups<8, warps>(block.warp, K::m, [&](int i, int di) { visit(i, j, di, 0); });
    }
  } else {
    constexpr int group = Most < 2 * warps || K::m > 256   ? 1
                          : K::m > 128                     ? 2
                          : K::m > 64 || Most < 16 * warps ? 4
                                                           : 8;
    constexpr int whole = K::m / warp_lanes * warp_lanes;
    const int first = strip.first + block.warp;
    in_groups<group, warps>(first, strip.end, [&](int j, int dj) {
      SHOAL_UNROLL
      for (int di = 0; di < whole; di += warp_lanes) visit(block.lane, j, di, dj);
    });
    if (whole + block.lane >= K::m) return;
    in_groups<group, warps>(first, strip.end, [&](int j, int dj) { visit(block.lane, j, whole, dj); });
  }
}

template <class K>
SHOAL_DEVICE void await_entries() {
  await_copies();
  Block<K>::barrier();
}

template <class K, int Most, class View>
SHOAL_DEVICE void fetch_strip(const Block<K>& block, const Strip<K, Most>& strip, const View& a) {
  for_each_entry<View::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
    if (is_read<typename View::Stored>(i + di, j + dj))
      a.from(i, j).fetch(strip.from(i, j).entry(di, dj), di, dj);
  });
}

template <class K, int Most, class View>
SHOAL_DEVICE void store_strip(const Block<K>& block, const Strip<K, Most>& strip, const View& a) {
  for_each_entry<View::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
    if (is_read<typename View::Stored>(i + di, j + dj))
      a.from(i, j).store(di, dj, strip.from(i, j).load(di, dj));
  });
}

}  // namespace shoal::device
