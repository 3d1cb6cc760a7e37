// A record is eight entries in shared memory. Records lie end to end, each with its 16-byte pieces in an
// order of its own. So a warp meets no bank conflict whether its lanes take a record each, or a quarter of
// one.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

template <class T, bool Shuffled = true>
class Records {
 public:
  static constexpr unsigned size = sizeof(T);
  static constexpr unsigned bytes = 8 * size;

  // The place of entry 0 of record p. That of entry e is at(place, e).
  static SHOAL_DEVICE unsigned place(unsigned p) {
    return p * bytes + (Shuffled ? p * bytes / 128 % pieces * 16 : 0);
  }
  static SHOAL_DEVICE unsigned at(unsigned place, unsigned e) {
    return Shuffled ? place ^ e * size : place + e * size;
  }

  SHOAL_DEVICE explicit Records(unsigned char* first) : first_(first) {}
  SHOAL_DEVICE Records from(int p) const { return Records(first_ + p * bytes); }

  SHOAL_DEVICE T load(unsigned place) const { return Pack<T, 1>(pack<1>(place)).at[0]; }

  // Count entries, from one whose number is a multiple of Count. The piece with entry `first` goes first.
  template <int Count>
  SHOAL_DEVICE void load(unsigned place, T* to, int first = 0) const {
    constexpr int step = Count < wide ? Count : wide;
    SHOAL_UNROLL
    for (int turn = 0; turn < Count; turn += step) {
      const int e = (first / step * step + turn) % Count;
      const Pack<T, step> piece = pack<step>(at(place, e));
      SHOAL_UNROLL
      for (int i = 0; i < step; ++i) to[e + i] = piece.at[i];
    }
  }

  template <int Count>
  SHOAL_DEVICE void store(unsigned place, const T* from, int first = 0) const {
    constexpr int step = Count < wide ? Count : wide;
    SHOAL_UNROLL
    for (int turn = 0; turn < Count; turn += step) {
      const int e = (first / step * step + turn) % Count;
      Pack<T, step> piece;
      SHOAL_UNROLL
      for (int i = 0; i < step; ++i) piece.at[i] = from[e + i];
      pack<step>(at(place, e)) = piece;
    }
  }

 private:
  static constexpr unsigned pieces = bytes / 16;
  static constexpr int wide = 16 / size;

  template <int Count>
  SHOAL_DEVICE Pack<T, Count>& pack(unsigned place) const {
    return *reinterpret_cast<Pack<T, Count>*>(first_ + place);
  }

  unsigned char* first_;
};

// The records of a panel's pivots. All lanes read the same one, and constant offsets save registers.
template <class T>
using Posts = Records<T, false>;

}  // namespace shoal::device
