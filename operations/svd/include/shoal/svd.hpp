// The singular value decomposition of an m x n matrix, and what follows from it. k is the smaller of m and n,
// and is at most 128.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// With `thin`, U is m x k and V is n x k. With `full`, both are square.
enum class SingularVectors { none, thin, full };

/// A = U diag(s) V', with the k singular values in descending order.
/// Takes a and s, u and v if there are vectors, and optionally info and failures.
struct Gesvd {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Layout a = {};
  Layout s = {};  ///< Of a real matrix of one column.
  SingularVectors vectors = SingularVectors::none;
  Layout u = {};
  Layout v = {};
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
  Assembly assembly = {};
};

/// A = U P, or on the left A = P U. U is m x n with orthonormal columns or rows, and P is Hermitian.
/// Takes a and u, p if `stretch` is set, and optionally info and failures.
struct Polar {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Side side = Side::right;  ///< On which P stands.
  Layout a = {};
  std::optional<Layout> u = {};  ///< Follows a unless given.
  bool stretch = false;          ///< Whether it also writes P.
  Layout p = {};
  /// For a real square A: U is the nearest matrix of determinant 1, so P may have one negative eigenvalue.
  bool rotation = false;
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
  Assembly assembly = {};
};

/// The n x m pseudo-inverse X of A. Takes a and x, and optionally cutoff, info and failures.
struct Pinv {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Layout a = {};
  Layout x = {};
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// The shortest n x nrhs X that minimises |A X - B|, for a B of m x nrhs and an A of any shape and rank.
/// Takes a, b and x, and optionally cutoff, rank, residuals, info and failures.
struct Gelss {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Layout a = {};
  Layout b = {};
  Layout x = {};
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

}  // namespace shoal
