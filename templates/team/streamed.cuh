// Forward and back substitution by a team, with factors too large for its registers. Lane l has the rows
// l, l + lanes, ... of the right-hand sides. Each entry of the factors is read once, Chunk columns or rows
// together so that their loads overlap.
#pragma once

#include "team/substitution.cuh"

namespace shoal::device {

// A diagonal that is read with the entries beside it. Read beforehand, its sectors would leave the cache and
// come from memory again. It holds the divisor of one slot at a time.
template <class T>
struct StreamedDiagonal {
  Divisor<T> divisor = Divisor<T>::in_range(one<T>());

  SHOAL_DEVICE T divide(T entry, int /*r*/) const { return entry / divisor; }
};

template <class T, class Factors>
SHOAL_DEVICE void read_diagonal(StreamedDiagonal<T>& diagonal, const Factors& factors, int row, bool wanted) {
  const Divisor<T> divisor(wanted ? factors.load(row, row) : one<T>());
  if (wanted) diagonal.divisor = divisor;
}
template <class Known, class Factors>
SHOAL_DEVICE void read_diagonal(Known& /*diagonal*/, const Factors& /*factors*/, int /*row*/,
                                bool /*wanted*/) {}

// With Whole, it also reads the diagonal blocks' other triangles, so that no load hangs on a condition. That
// suits factors on chip.
template <class Held, int Panel, int Chunk, Triangle Which, bool Whole = false, class Factors,
          class AnyDiagonal, class T>
SHOAL_DEVICE void substitute_streamed(const Factors& factors, AnyDiagonal diagonal,
                                      Column<T, Held::slots>* b) {
  constexpr bool lower = Which == Triangle::lower;
  constexpr int lanes = Held::Team::lanes;
  SHOAL_UNROLL
  for (int turn = 0; turn < Held::slots; ++turn) {
    const int slot = lower ? turn : Held::slots - 1 - turn;
    const int count = smaller(lanes, Held::n - slot * lanes);
    // Whether row r waits for the entry of x that this slot has in a lane.
    const auto waits = [&](int r, int lane) {
      if (!Held::holds(r)) return false;
      if (r != slot) return lower == (r > slot);
      return lower ? Held::Team::lane() > lane : Held::Team::lane() < lane;
    };
    SHOAL_UNROLL_BY(1)
    for (int done = 0; done < count; done += Chunk) {
      const auto for_each_step = [&](auto visit) {
        SHOAL_UNROLL
        for (int m = 0; m < Chunk; ++m) {
          if (m < count % Chunk || count % Chunk == 0 || done + m < count)
            visit(m, lower ? done + m : count - 1 - done - m);
        }
      };
      Column<T, Held::slots> a[Chunk];
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (r != slot && lower != (r > slot)) continue;
        const auto own = factors.from(Held::row(r), slot * lanes + (lower ? done : count - 1 - done));
        for_each_step([&](int m, int lane) {
          a[m][r] = Whole || waits(r, lane) ? own.load(0, lower ? m : -m) : unset<T>();
        });
      }
      const int own_step = (lower ? Held::Team::lane() : count - 1 - Held::Team::lane()) - done;
      read_diagonal(diagonal, factors, Held::row(slot), own_step >= 0 && own_step < Chunk);
      for_each_step([&](int m, int lane) {
        SHOAL_UNROLL
        for (int j = 0; j < Panel; ++j) {
          const T x = Held::Team::broadcast(diagonal.divide(b[j][slot], slot), lane);
          SHOAL_UNROLL
          for (int r = 0; r < Held::slots; ++r) {
            if (waits(r, lane)) b[j][r] = minus_product(b[j][r], a[m][r], x);
          }
        }
      });
    }
    SHOAL_UNROLL
    for (int j = 0; j < Panel; ++j) b[j][slot] = diagonal.divide(b[j][slot], slot);
  }
}

// For factors that lie row by row. The lanes read along a row, and sum its products with what is known of x.
// Only a chunk's own small triangle is read down its columns.
template <class Held, int Panel, int Chunk, Triangle Which, class Factors, class AnyDiagonal, class T>
SHOAL_DEVICE void substitute_along_rows(const Factors& factors, AnyDiagonal diagonal,
                                        Column<T, Held::slots>* b) {
  using Members = typename Held::Team;
  constexpr bool lower = Which == Triangle::lower;
  constexpr int onward = lower ? 1 : -1;
  SHOAL_UNROLL
  for (int turn = 0; turn < Held::slots; ++turn) {
    const int slot = lower ? turn : Held::slots - 1 - turn;
    const int count = smaller(Members::lanes, Held::n - slot * Members::lanes);
    SHOAL_UNROLL_BY(1)
    for (int done = 0; done < count; done += Chunk) {
      const int first_lane = lower ? done : count - 1 - done;
      const int first = slot * Members::lanes + first_lane;
      const int own_step = (Members::lane() - first_lane) * onward;
      const bool in_chunk = Held::holds(slot) && own_step >= 0 && own_step < Chunk;
      // Calls visit(r, m, exists) for each slot, and each row of the chunk.
      const auto for_each_term = [&](auto visit) {
        SHOAL_UNROLL
        for (int each = 0; each < Held::slots * Chunk; ++each) {
          const int r = each / Chunk;
          const int m = each % Chunk;
          const bool known = Held::holds(r) && (r == slot ? own_step < 0 : lower == (r < slot));
          visit(r, m, known && (m < count % Chunk || count % Chunk == 0 || done + m < count));
        }
      };
      Column<T, Held::slots> a[Chunk];
      for_each_term([&](int r, int m, bool exists) {
        a[m][r] = exists ? factors.from(first, Held::row(r)).load(m * onward, 0) : unset<T>();
      });
      T corner[Chunk];
      SHOAL_UNROLL
      for (int m = 0; m < Chunk - 1; ++m) {
        corner[m] =
            in_chunk && m < own_step ? factors.from(Held::row(slot), first).load(0, m * onward) : unset<T>();
      }
      read_diagonal(diagonal, factors, Held::row(slot), in_chunk);
      SHOAL_UNROLL
      for (int j = 0; j < Panel; ++j) {
        T sums[Chunk] = {};
        for_each_term([&](int r, int m, bool exists) {
          if (exists) sums[m] = minus_product(sums[m], a[m][r], b[j][r]);
        });
        T own = b[j][slot] +
                Members::template sum_number<Chunk>(Members::sum_apart(sums), own_step & (Chunk - 1));
        SHOAL_UNROLL
        for (int m = 0; m < Chunk - 1; ++m) {
          const T x = Members::broadcast(diagonal.divide(own, slot), larger(first_lane + m * onward, 0));
          if (m < own_step) own = minus_product(own, corner[m], x);
        }
        if (in_chunk) b[j][slot] = diagonal.divide(own, slot);
      }
    }
  }
}

}  // namespace shoal::device
