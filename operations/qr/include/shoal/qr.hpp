// QR by reflectors, and least squares.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// Factors an m x n A = Q R in place, into R and LAPACK's reflectors.
/// Takes a and tau, and optionally info, which is always 0.
struct Geqrf {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
  Layout tau = {};  ///< As a matrix of one column.
};

/// With k the smaller of m and n, `thin` gives an m x k Q and a k x n R, and `full` an m x m Q and an m x n
/// R. `r` gives only the R of `thin`.
enum class QrMode { thin, full, r };

/// A = Q R with both factors written out, for any m x n A. R is that of Geqrf, with zeros below its diagonal.
/// Takes a and r, q unless the mode is `r`, and optionally info, which is always 0.
struct Qr {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  QrMode mode = QrMode::thin;
  Layout a = {};
  Layout q = {};
  Layout r = {};
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Least squares for an m x n A, m >= n, by factoring and solving in one kernel. As in LAPACK, B and X are
/// both m x nrhs: X has the solution in its first n rows, and below them entries with the residual's norm.
/// Takes a, b, x and info (optional where x is not b), optionally failures, and tau if factors are kept.
struct Gels {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< Leaves what Geqrf would. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
  /// Makes tau optional, and info too: a failed system's x is then NaN even where x is b.
  bool discard = false;
};

}  // namespace shoal
