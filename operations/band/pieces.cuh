// A piece is some consecutive rows of a tridiagonal system. Eliminating the unknowns that occur nowhere else
// leaves two equations in its four ends: the unknown before its first row, those of its first and last rows,
// and the one after. Two pieces join into one by eliminating the ends that they share.
//
// This is elimination on permuted columns, so no piece need be regular by itself. With the largest entry as
// its pivot, a piece of 8 rows near Toeplitz (1, 1, -1) grows 20 times. So the pivot is the entry that is
// largest over the square root of its row's size, which passes over the rows that have grown.
//
// That does not rule growth out, nor can it tell LAPACK's info. So each equation has a weight: the size of
// the largest row that went into it, times its multiplier. A pivot or a whole equation far below its weight,
// or an entry far above the matrix's, puts the system in doubt. That passes from piece to piece as the
// largest scale of all.
#pragma once

#include "base/division.cuh"
#include "base/scaling.cuh"

namespace shoal::device {

inline constexpr int in_doubt = ~sign_bit;

// Its coefficients, and then its right-hand side. Sizes are logarithms, near enough.
template <class T, int Unknowns>
struct Equation {
  SHOAL_DEVICE int size(int j) const { return static_cast<int>(rough_size(of[j])); }

  // `zeros` has a bit for each coefficient that is known to be zero.
  SHOAL_DEVICE int largest(unsigned zeros = 0) const {
    unsigned most = 0;
    SHOAL_UNROLL
    for (int j = 0; j < Unknowns; ++j) {
      if ((zeros >> j & 1) == 0) most = with_size_of(most, of[j]);
    }
    return static_cast<int>(most);
  }

  // Takes out the unknown of a pivot's equation, which lacks the unknowns from `gap` to `gap_end`.
  SHOAL_DEVICE void subtract(const Equation& pivot, int at, int gap = 0, int gap_end = 0) {
    weight = larger(weight, static_cast<int>(static_cast<unsigned>(pivot.weight) + size(at)));
    SHOAL_UNROLL
    for (int j = 0; j <= Unknowns; ++j) {
      if (j > at && (j < gap || j >= gap_end)) of[j] = minus_product(of[j], of[at], pivot.of[j]);
    }
  }

  // The unknown of a pivot's column, from those of the later columns.
  SHOAL_DEVICE void solve(int pivot, T (&x)[Unknowns]) const {
    x[pivot] = of[Unknowns];
    SHOAL_UNROLL
    for (int j = Unknowns - 1; j >= 0; --j) {
      if (j > pivot) x[pivot] = minus_product(x[pivot], of[j], x[j]);
    }
  }

  T of[Unknowns + 1];
  int weight;
};

// As a pivot, of an entry in a row of that size.
template <class T>
SHOAL_DEVICE int merit_of(T entry, int row_size) {
  return static_cast<int>(2 * rough_size(entry) - row_size);
}

template <class T>
struct Piece {
  Equation<T, 4> rows[2];
  int sizes[2];  // of their largest coefficients
  int scale;     // the size of the matrix's largest entry in the piece
};

// Looks after the pivots of one piece.
template <class T>
class Watch {
  using F = Format<RealOf<T>>;

 public:
  // Divides an equation by its entry `at`, and its weight too.
  template <int Unknowns>
  SHOAL_DEVICE void make_pivot(Equation<T, Unknowns>& row, int at) {
    row.weight -= row.size(at);
    lost_ = larger(lost_, row.weight);
    least_ = smaller(least_, row.size(at));
    const T reciprocal = reciprocal_in_range(row.of[at]);
    SHOAL_UNROLL
    for (int j = 0; j <= Unknowns; ++j) {
      if (j > at) row.of[j] = row.of[j] * reciprocal;
    }
  }

  SHOAL_DEVICE bool is_sound(int scale) const {
    constexpr int most_lost = (sizeof(RealOf<T>) == 4 ? 20 : 39) * F::exponent_unit;
    // No pivot is as much as 2^8 times the scale.
    return lost_ <= most_lost && in_reciprocal_range<T>(least_) &&
           in_reciprocal_range<T>(scale + 8U * F::exponent_unit);
  }

  SHOAL_DEVICE void finish(Piece<T>& piece) {
    constexpr int most_gained = 3 * F::exponent_unit;
    SHOAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      piece.sizes[r] = piece.rows[r].largest();
      lost_ = larger(lost_, piece.rows[r].weight - piece.sizes[r]);
    }
    const bool sound =
        is_sound(piece.scale) && larger(piece.sizes[0], piece.sizes[1]) - piece.scale <= most_gained;
    piece.scale = sound ? piece.scale : in_doubt;
  }

 private:
  int lost_ = 0;
  int least_ = F::bias * F::exponent_unit;
};

// Brings the best pivot of the first column to the first equation, and clears the column below it.
template <class T, int Unknowns, int Count>
SHOAL_DEVICE void eliminate_first(Equation<T, Unknowns> (&rows)[Count], const int (&sizes)[Count],
                                  Watch<T>& watch) {
  Equation<T, Unknowns>& top = rows[0];
  int best = merit_of(top.of[0], sizes[0]);
  SHOAL_UNROLL
  for (int r = 1; r < Count; ++r) {
    const int merit = merit_of(rows[r].of[0], sizes[r]);
    const bool better = merit > best;
    best = larger(best, merit);
    const Equation<T, Unknowns> displaced = top;
    SHOAL_UNROLL
    for (int j = 0; j <= Unknowns; ++j) {
      top.of[j] = pick(better, rows[r].of[j], top.of[j]);
      rows[r].of[j] = pick(better, displaced.of[j], rows[r].of[j]);
    }
    top.weight = pick(better, rows[r].weight, top.weight);
    rows[r].weight = pick(better, displaced.weight, rows[r].weight);
  }
  watch.make_pivot(top, 0);
  SHOAL_UNROLL
  for (int r = 1; r < Count; ++r) rows[r].subtract(top, 0);
}

template <class T>
struct Ends {
  T of[4];
};

// The rows of one thread.
template <class T, int Rows>
struct Diagonals {
  T lower[Rows];
  T middle[Rows];
  T upper[Rows];
  T b[Rows];
};

template <class T, int Rows>
class Leaf {
 public:
  SHOAL_DEVICE Piece<T> reduce(const Diagonals<T, Rows>& a) {
    // The columns are three unknowns that slide along, and then the two ends at the start.
    Equation<T, 5> rows[3] = {weighed({{a.upper[0], {}, {}, a.lower[0], a.middle[0], a.b[0]}, 0}, 0b110),
                              weighed({{a.middle[1], a.upper[1], {}, {}, a.lower[1], a.b[1]}, 0}, 0b1100)};
    int scale = larger(rows[0].weight, rows[1].weight);
    Watch<T> watch;
    SHOAL_UNROLL
    for (int i = 2; i < Rows; ++i) {
      rows[2] = weighed({{a.lower[i], a.middle[i], a.upper[i], {}, {}, a.b[i]}, 0}, 0b11000);
      scale = larger(scale, rows[2].weight);
      eliminate_first(rows, {rows[0].largest(0b100), rows[1].largest(0b100), rows[2].weight}, watch);
      kept_[i - 1] = rows[0];
      SHOAL_UNROLL
      for (int r = 0; r < 2; ++r) {
        const T(&of)[6] = rows[r + 1].of;
        rows[r] = {{of[1], of[2], {}, of[3], of[4], of[5]}, rows[r + 1].weight};
      }
    }
    Piece<T> piece;
    piece.scale = scale;
    SHOAL_UNROLL
    for (int r = 0; r < 2; ++r) {
      const T(&of)[6] = rows[r].of;
      piece.rows[r] = {{of[3], of[4], of[0], of[1], of[5]}, rows[r].weight};
    }
    watch.finish(piece);
    return piece;
  }

  SHOAL_DEVICE void solve(const Ends<T>& ends, T (&x)[Rows]) const {
    T known[5] = {{}, ends.of[2], ends.of[3], ends.of[0], ends.of[1]};
    x[0] = ends.of[1];
    x[Rows - 1] = ends.of[2];
    SHOAL_UNROLL
    for (int i = Rows - 2; i > 0; --i) {
      kept_[i].solve(0, known);
      known[2] = known[1];
      x[i] = known[1] = known[0];
    }
  }

 private:
  static SHOAL_DEVICE Equation<T, 5> weighed(Equation<T, 5> row, unsigned zeros) {
    row.weight = row.largest(zeros);
    return row;
  }

  Equation<T, 5> kept_[Rows];  // the one that gives each unknown between the ends
};

// Finds the ends of a piece that is a whole system, and returns whether they can be trusted. Past the ends of
// a periodic system lie its other ends. `crossed` says that the last two have changed places.
template <bool Periodic, class T>
SHOAL_DEVICE bool close(const Piece<T>& piece, bool crossed, Ends<T>& ends) {
  Equation<T, 2> rows[2];
  SHOAL_UNROLL
  for (int r = 0; r < 2; ++r) {
    const T(&of)[5] = piece.rows[r].of;
    rows[r] = {{Periodic ? of[1] + pick(crossed, of[2], of[3]) : of[1],
                Periodic ? of[0] + pick(crossed, of[3], of[2]) : of[2], of[4]},
               piece.rows[r].weight};
  }
  Watch<T> watch;
  eliminate_first(rows, {rows[0].largest(), rows[1].largest()}, watch);
  watch.make_pivot(rows[1], 1);
  T x[2];
  rows[1].solve(1, x);
  rows[0].solve(0, x);
  ends = Periodic ? Ends<T>{{x[1], x[0], pick(crossed, x[0], x[1]), pick(crossed, x[1], x[0])}}
                  : Ends<T>{{{}, x[0], x[1], {}}};
  return watch.is_sound(piece.scale);
}

}  // namespace shoal::device
