// Joins the pieces of a block's systems in shared memory, K::lanes of them for each, and hands their ends
// back.
//
// A piece's place has the bits of its number reversed, above the index of its system. So the level that
// leaves `count` pieces joins place p with place p + count, in thread p, and idle threads make up whole
// warps. The joined piece takes the left place, and the two pivots' equations wait in the right one.
#pragma once

#include "band/pieces.cuh"
#include "block/block.cuh"

namespace shoal::device {

template <class K>
class Tree {
  using T = typename K::Element;
  // With a gap after each 16 places, those of neighbouring pieces fall in different banks.
  static constexpr int pitch = (K::threads + K::threads / 16 + 15) / 16 * 16;

 public:
  // A place holds a piece on the way up, and its ends on the way down. A piece that will be the left one of a
  // join is mirrored: its last two ends come first. So the ends that two pieces share come first in both.
  struct Places {
    T entries[2][5][pitch];
    int weights[2][pitch];
    int sizes[2][pitch];
    int scales[pitch];
  };

  SHOAL_DEVICE Tree(Places& places, int thread) : places_(places), thread_(thread) {}

  static SHOAL_DEVICE int place_of(int piece, int system) {
    int reversed = 0;
    SHOAL_UNROLL
    for (int bit = 1; bit < K::lanes; bit *= 2) reversed = 2 * reversed + ((piece & bit) != 0 ? 1 : 0);
    return spaced(reversed * K::systems + system);
  }

  SHOAL_DEVICE Piece<T> piece(int place) const {
    Piece<T> piece;
    SHOAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      SHOAL_UNROLL
      for (int j = 0; j < 5; ++j) piece.rows[r].of[j] = places_.entries[r][j][place];
      piece.rows[r].weight = places_.weights[r][place];
      piece.sizes[r] = places_.sizes[r][place];
    }
    piece.scale = places_.scales[place];
    return piece;
  }

  // For piece `number` of a system.
  static SHOAL_DEVICE bool is_mirrored(int number) { return K::lanes > 1 && number % 2 == 0; }

  SHOAL_DEVICE void put(int place, const Piece<T>& piece, bool mirrored) const {
    const int mirror = mirrored ? 2 : 0;
    SHOAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      SHOAL_UNROLL
      for (int j = 0; j < 5; ++j)
        places_.entries[r][j < 2 ? j + mirror : j < 4 ? j - mirror : j][place] = piece.rows[r].of[j];
      places_.weights[r][place] = piece.rows[r].weight;
      places_.sizes[r][place] = piece.sizes[r];
    }
    places_.scales[place] = piece.scale;
  }

  SHOAL_DEVICE Ends<T> ends(int place) const {
    Ends<T> ends;
    SHOAL_UNROLL
    for (int e = 0; e < 4; ++e) ends.of[e] = places_.entries[0][e][place];
    return ends;
  }
  SHOAL_DEVICE void put(int place, const Ends<T>& ends) const {
    SHOAL_UNROLL
    for (int e = 0; e < 4; ++e) places_.entries[0][e][place] = ends.of[e];
  }

  // Leaves each whole system at the place of its first piece. Starts and ends with a barrier, as spread does.
  SHOAL_DEVICE void gather() const {
    Block<K>::barrier();
    SHOAL_UNROLL_BY(1)
    for (int count = K::threads / 2; count >= K::systems; count /= 2) {
      if (thread_ < count)
        join(spaced(thread_), spaced(thread_ + count), count > K::systems && 2 * thread_ < count);
      Block<K>::barrier();
    }
  }

  SHOAL_DEVICE void spread() const {
    Block<K>::barrier();
    SHOAL_UNROLL_BY(1)
    for (int count = K::systems; count < K::threads; count *= 2) {
      if (thread_ < count) part(spaced(thread_), spaced(thread_ + count));
      Block<K>::barrier();
    }
  }

 private:
  static SHOAL_DEVICE int spaced(unsigned place) { return static_cast<int>(place + place / 16); }

  // Equations 0 and 1 are the left piece's, and 2 and 3 the right one's. The unknowns are the two ends that
  // the pieces share, the outer ends on the side of equation `first`, and those on the other side.
  SHOAL_DEVICE Equation<T, 6> equation(int number, int first, int left, int right) const {
    const int place = (number & 2) != 0 ? right : left;
    const auto entry = [&](int j) { return places_.entries[number & 1][j][place]; };
    const bool near = ((number ^ first) & 2) == 0;
    const T ends[] = {entry(2), entry(3)};
    return {{entry(0), entry(1), pick(near, ends[0], T{}), pick(near, ends[1], T{}), pick(near, T{}, ends[0]),
             pick(near, T{}, ends[1]), entry(4)},
            places_.weights[number & 1][place]};
  }

  // The pivots are found first, so that each equation can be loaded for its part and none need be exchanged.
  SHOAL_DEVICE void join(int left, int right, bool mirrored) const {
    T shared[4][2];
    int sizes[4];
    SHOAL_UNROLL
    for (int q = 0; q < 4; ++q) {
      SHOAL_UNROLL
      for (int j = 0; j < 2; ++j) shared[q][j] = places_.entries[q % 2][j][q < 2 ? left : right];
      sizes[q] = places_.sizes[q % 2][q < 2 ? left : right];
    }
    const auto best = [&](int j, int taken) {
      int most = ~in_doubt;
      SHOAL_UNROLL
      for (int q = 0; q < 4; ++q)
        most = q == taken ? most : larger(most, (merit_of(shared[q][j], sizes[q]) & ~3) | q);
      return most & 3;
    };

    Watch<T> watch;
    const int first = best(0, -1);
    Equation<T, 6> top = equation(first, first, left, right);
    watch.make_pivot(top, 0);
    SHOAL_UNROLL
    for (auto& row : shared) row[1] = minus_product(row[1], row[0], top.of[1]);
    const int second = best(1, first);
    Equation<T, 6> next = equation(second, first, left, right);
    next.subtract(top, 0, 4, 6);
    watch.make_pivot(next, 1);

    Piece<T> piece;
    piece.scale = larger(places_.scales[left], places_.scales[right]);
    const int to_others = (first ^ second) == 1 ? 2 : 1;
    SHOAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      Equation<T, 6> row = equation((r == 0 ? first : second) ^ to_others, first, left, right);
      row.subtract(top, 0, 4, 6);
      row.subtract(next, 1);
      piece.rows[r] = {{row.of[2], row.of[3], row.of[4], row.of[5], row.of[6]}, row.weight};
    }
    watch.finish(piece);
    put(left, piece, mirrored != (first >= 2));
    SHOAL_UNROLL
    for (int j = 0; j < 5; ++j) {
      if (j < 4) places_.entries[0][j][right] = top.of[j < 3 ? j + 1 : 6];
      places_.entries[1][j][right] = next.of[j + 2];
    }
    places_.weights[0][right] = first & 2;
  }

  // From the ends of a joined piece to those of its two parts.
  SHOAL_DEVICE void part(int left, int right) const {
    const int near = places_.weights[0][right];
    const auto end = [&](int e) -> T& { return places_.entries[0][e][left]; };
    const auto kept = [&](int r, int j) { return places_.entries[r][j][right]; };
    T second = kept(1, 4);
    T first = kept(0, 3);
    SHOAL_UNROLL
    for (int j = 0; j < 2; ++j) {
      second =
          minus_product(minus_product(second, kept(1, j), end(near + j)), kept(1, j + 2), end(2 - near + j));
      first = minus_product(first, kept(0, j + 1), end(near + j));
    }
    first = minus_product(first, kept(0, 0), second);
    put(right, Ends<T>{{first, second, end(2), end(3)}});
    end(2) = first;
    end(3) = second;
  }

  Places& places_;
  int thread_;
};

}  // namespace shoal::device
