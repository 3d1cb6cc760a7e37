// Eigenvalues and eigenvectors.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// The eigenvalues of a symmetric or Hermitian A in ascending order, and on request its eigenvectors, so that
/// A V = V diag(w). Takes a and w, v if `vectors` is set, and optionally info and failures.
struct Syev {
  Type type = Type::f64;
  std::int64_t n = 0;                   ///< At most 128.
  Triangle triangle = Triangle::lower;  ///< The other is not read.
  Layout a = {};
  Layout w = {};  ///< Of a real matrix of one column.
  bool vectors = false;
  std::optional<Layout> v = {};  ///< Follows a unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
  Assembly assembly = {};
};

}  // namespace shoal
