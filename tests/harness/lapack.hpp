// LAPACK's factorisations, whose conventions Shoal follows, and its matrix generator.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "terms.hpp"

namespace shoal::test::lapack {

struct Factors {
  Matrix lu;
  std::vector<std::int32_t> pivots;
  std::int32_t info = 0;
};

/// In the arithmetic of the type.
Factors getrf(Type type, const Matrix& a);

/// Worked out in double precision and rounded. The other triangle is a's.
Matrix potrf(Type type, Triangle triangle, const Matrix& a);

/// The info of dgtsv, for a real matrix with its upper, main and lower diagonals in the rows of a band.
std::int32_t gtsv_info(const Matrix& band);

/// The square Q of geqrf's reflectors, in double precision.
Matrix ungqr(const Matrix& factors, const Matrix& tau);

/// How the singular values fall from 1 to 1 / condition. The numbers are latms's modes.
enum class Spectrum { one_large = 1, one_small = 2, geometric = 3 };

struct Shape {
  bool lower = true;  // has entries below the diagonal
  bool upper = true;
  double condition = 2;
  Spectrum spectrum = Spectrum::geometric;
  bool positive_definite = false;
  Index extra_rows = 0;          // beyond a square
  std::optional<Index> kl = {};  // the diagonals of a band, below and above the main one
  std::optional<Index> ku = {};
};

/// A matrix of n columns and 2-norm 1, rounded to the type.
Matrix latms(Type type, Index n, const Shape& shape, Random& random);

}  // namespace shoal::test::lapack
