// LU with row exchanges, for any square matrix.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// Solves A X = B by factoring and solving in one kernel.
/// Takes a, b, x and info (optional where x is not b), optionally failures, and pivots if factors are kept.
struct Gesv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< As LAPACK's gesv: LU over A, and pivots. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
  /// Scales rows and columns by powers of two first, as LAPACK's gesvx does. rcond is then the scaled
  /// matrix's.
  bool equilibrate = false;
};

/// Factors A = P L U in place. Takes a and pivots, and optionally info and failures.
struct Getrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
};

/// Solves op(A) X = B from the factors that Getrf or LAPACK stored. Takes a, pivots, b and x.
struct Getrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Op op = Op::none;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;  ///< As the factors were made.
  bool masked = false;
};

/// X = inv(A), by factoring and inverting in one kernel. X may be A.
/// Takes a, x and info (optional where x is not a), and optionally failures.
struct Inverse {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  std::optional<Layout> x = {};  ///< Follows a unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
};

/// X = inv(A) from the factors that Getrf or LAPACK stored. X may take their place.
/// Takes a, pivots, x and info (optional where x is not a), and optionally failures.
struct Getri {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  std::optional<Layout> x = {};  ///< Follows a unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;  ///< As the factors were made.
};

/// The determinant of A, which is only read. Takes a and det, and optionally info and failures.
struct Det {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  bool logarithm = false;  ///< Whether it takes sign and logarithm instead of det.
  Algorithm algorithm = Algorithm::automatic;
};

}  // namespace shoal
