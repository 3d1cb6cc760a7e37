// Solves with a triangular matrix.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// Solves op(A) X = alpha B, or on the right X op(A) = alpha B, for a triangular A of order n. B and X are
/// n x nrhs, or on the right nrhs x n. Takes a, b and x, and optionally alpha.
struct Trsm {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Side side = Side::left;
  Triangle triangle = Triangle::lower;  ///< Of A as it is stored. The other is not read.
  Op op = Op::none;
  Diagonal diagonal = Diagonal::non_unit;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
};

}  // namespace shoal
