// Cholesky's factors, for Hermitian positive definite matrices.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// Factors a Hermitian positive definite A in place, as L L' or U' U.
/// Takes a, and optionally info and failures.
struct Potrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  Triangle triangle = Triangle::lower;  ///< The other is not read, nor written without `zeros`.
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
  bool zeros = false;  ///< Writes zeros in the other triangle, so that the whole matrix is the factor.
};

/// Solves A X = B from the factor that Potrf or LAPACK stored. Takes a, b and x.
struct Potrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Triangle triangle = Triangle::lower;  ///< The other is not read.
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Solves A X = B for a Hermitian positive definite A, by factoring and solving in one kernel.
/// Takes a, b, x and info (optional where x is not b), and optionally failures.
struct Posv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Triangle triangle = Triangle::lower;  ///< The other is not read, nor written without `zeros`.
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< As LAPACK's posv: the factor over A. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
  bool zeros = false;  ///< As for Potrf. It needs keep_factors.
};

}  // namespace shoal
