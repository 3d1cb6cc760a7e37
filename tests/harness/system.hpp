// The kinds of system that the tests of several families draw.
#pragma once

#include <functional>
#include <string_view>

#include "kernel.hpp"

namespace shoal::test {

Batch batch_of(Index count, const std::function<System(Index)>& system);

/// At least `least` systems, and enough to fill one block and part of another.
Batch over_a_block(const Kernel& kernel, Index least, const std::function<System(Index)>& system);

inline bool shares_an_operand(const Problem& problem) { return shares_a(problem) || shares_b(problem); }

/// The reference's regular one.
System dense(const Problem& problem, Random& random);
System with_zero_column(const Problem& problem, Random& random);
/// With one NaN or infinity in a.
System not_finite(const Problem& problem, Random& random);

/// Regular systems, every third of which fails if it can. They share what the problem's layouts do.
Batch sample_batch(const Problem& problem, Index count, Random& random);

/// With b = a x, rounded.
System rounded_system(const Problem& problem, std::string_view kind, const Matrix& a, const Matrix& x);

/// The same for a drawn x.
System system_of(const Problem& problem, std::string_view kind, const Matrix& a, Random& random);

/// For a and x with which elimination makes no rounding error.
System exact_system(std::string_view kind, const Matrix& a, const Matrix& x);

/// Kinds 0 to lapack_kinds - 1 are those on which LAPACK tests its own LU, Cholesky or QR.
inline constexpr Index lapack_kinds = 11;
/// The matrix is dense, or a band with `kl` and `ku` diagonals beside the main one.
System lapack_kind(const Problem& problem, Index kind, Random& random, std::optional<Index> kl = {},
                   std::optional<Index> ku = {});

/// A lower triangle of ones on the diagonal and `size` times units below it. No index has entries in both its
/// row and its column, so the inverse is as small as the matrix, and arithmetic with it is exact.
Matrix shallow_triangle(const Problem& problem, double size, Random& random);

/// The identity, but for two rows and columns in which the later pivot is `gap` times the sum that it is
/// compared with. The arithmetic is exact. Its rows and columns have any scales, which are alike if it must
/// be Hermitian.
System nearly_singular(const Problem& problem, double gap, Random& random);

/// [0 2 1; 1 1 0; 4 0 2] needs pivoting, is exact in single precision, and is not symmetric.
Matrix matrix_t();

Matrix of_nan(const Matrix& shape);

}  // namespace shoal::test
