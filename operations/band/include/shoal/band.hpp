// Tridiagonal, banded and block-tridiagonal systems. Each solve takes b and x as Gesv does, and only reads
// its matrix. An order may be up to 262,144.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// Solves A X = B for a tridiagonal A, with partial pivoting. Takes dl, d, du, b and x, and optionally info
/// and failures. As in LAPACK, dl[i] is A(i + 1, i) and du[i] is A(i, i + 1), and each has n - 1 entries.
struct Gtsv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  /// The indices wrap round, so dl and du have a further entry each: A(0, n - 1) and A(n - 1, 0).
  bool periodic = false;
  /// Each member of the batch is this many systems, which are the columns of dl, d, du, b and x. Shared
  /// diagonals still have one column. info and mask have an entry for each system. Needs an nrhs of 1.
  std::int64_t lines = 1;
  Layout a = {};  ///< Of dl, d and du.
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Factors the matrix of a Gtsv. Takes dl, d, du, factors and pivots, and optionally info and failures. The
/// factors are those of Gbtrf, and have 4 rows, or 7 for a periodic matrix.
struct Gttrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  bool periodic = false;
  Layout a = {};  ///< Of dl, d and du.
  Layout factors = {};
  bool masked = false;
};

/// Solves from the results of Gttrf. Takes the factors as a, and pivots, b and x.
struct Gttrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  bool periodic = false;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// A band matrix is stored as n columns. The entries that stand for none of the matrix are never read.
enum class BandStorage {
  compact,  ///< SciPy's: kl + ku + 1 rows, with A(i, j) in row ku + i - j.
  lapack,   ///< With kl more rows above those, which the factors need.
};

/// Solves A X = B for a band matrix, with partial pivoting. Takes a, b and x, and optionally info and
/// failures.
struct Gbsv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t kl = 0;  ///< The diagonals below the main one, and above it. Each is at most 32.
  std::int64_t ku = 0;
  std::int64_t nrhs = 1;
  BandStorage storage = BandStorage::compact;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Gives LAPACK's factors of a band matrix, in 2 kl + ku + 1 rows. Takes a, factors and pivots, and
/// optionally info and failures. In LAPACK's storage, factors may be a itself.
struct Gbtrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t kl = 0;
  std::int64_t ku = 0;
  BandStorage storage = BandStorage::compact;
  Layout a = {};
  Layout factors = {};  ///< If they are interleaved, so are the pivots.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Solves from the results of Gbtrf. Takes the factors as a, and pivots, b and x.
struct Gbtrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t kl = 0;
  std::int64_t ku = 0;
  std::int64_t nrhs = 1;
  Layout a = {};  ///< If it is interleaved or shared, so are the pivots.
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Solves a block-tridiagonal system of order `count` n, pivoting only within each diagonal block. A system
/// for which that was not stable fails. Takes dl, d, du, b and x, and optionally info and failures.
///
/// d has `count` blocks, and dl and du one fewer. They follow each other in memory: row-major blocks are one
/// matrix of n columns, and any others are one of n rows.
struct Btsv {
  Type type = Type::f64;
  std::int64_t n = 0;  ///< The order of a block, which is at most 32.
  std::int64_t count = 1;
  std::int64_t nrhs = 1;
  Layout a = {};  ///< Of dl, d and du.
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

}  // namespace shoal
