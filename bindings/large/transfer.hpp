// Moves entries between parts, the host and other ranks. Every function is collective.
#pragma once

#include <functional>
#include <vector>

#include "part.hpp"

namespace shoal::large {

struct Pass {
  bool reads = false;
  bool writes = false;
  bool by_rows = false;
};

/// Takes each of this rank's pieces through a function on the host. One that is not read starts as zeros.
void pass_over(const Part& part, Pass pass, const std::function<void(const Piece&)>& work);

/// One end of a relay: the rank that is there for a piece, and what it does with the piece's elements.
struct End {
  std::function<int(const Piece&)> rank;
  std::function<void(const Piece&, void* elements)> work;
};

/// The piece's owner, which downloads it or uploads it.
End source(const Part& part);
End target(const Part& part);

/// Takes every piece of the matrix from one end to the other. All ranks go through them in one order, so
/// none waits for a rank that waits for it, and none holds more than one.
void relay(const Part& part, bool by_rows, const End& from, const End& to);

/// A copy that is cut, or padded with zeros, at the bottom and on the right.
Part resized(const Part& part, Index rows, Index columns);
inline Part copy_of(const Part& part) { return resized(part, part.m(), part.n()); }
Part adjoint_of(const Part& part);
Part identity(Site& site, Type type, Index rows, Index columns);
void fill_with_nan(const Part& part);
/// Zeros outside the triangle.
void keep_triangle(const Part& part, Triangle triangle);

/// Entries along a row, a column or a diagonal.
struct Line {
  Index row = 0;
  Index column = 0;
  Index count = 0;
  bool down = true;
  bool across = true;
};

/// For every rank.
std::vector<Value> read_line(const Part& part, const Line& line);
inline std::vector<Value> diagonal_of(const Part& part) { return read_line(part, {.count = part.order()}); }
void write_diagonal(const Part& part, const std::vector<Value>& values);

/// Drops the imaginary parts of a Hermitian matrix's diagonal, which not every library ignores. Returns it.
std::vector<Value> make_diagonal_real(const Part& part);

}  // namespace shoal::large
