// A linear system with what is known of its answer, and the kinds of system that several tests draw.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel.hpp"
#include "lapack.hpp"
#include "matrix.hpp"
#include "random.hpp"

namespace shoal::test {

/// a x = b, whatever the operation: Getrs is given LAPACK's factors of op(a), so that one x is right for all.
/// For Cholesky, a has both of its triangles.
struct System {
  std::string_view kind;
  Matrix a;
  Matrix b;
  std::int32_t info = 0;

  std::optional<Matrix> x = {};   // each entry must be right to a few round-offs
  std::optional<Matrix> lu = {};  // must be met exactly
  Pivots pivots = {};             // the leading ones, which must be met exactly
  Pivots junk_pivots = {};        // given to Getrs or Getri in place of LAPACK's
  bool consistent = false;        // b is in the range of a, to round-off
  bool any_info = false;          // rounding decides whether it fails

  [[nodiscard]] System with_info(Index expected) && {
    info = static_cast<std::int32_t>(expected);
    return std::move(*this);
  }
};

using Batch = std::vector<System>;

Batch batch_of(Index count, const std::function<System(Index)>& system);

/// At least `least` systems, and enough to fill one block and part of another.
Batch over_a_block(const Kernel& kernel, Index least, const std::function<System(Index)>& system);

/// Gives every system the first one's a or b where the problem's layout is shared.
Batch with_shared_operands(const Problem& problem, Batch batch);

/// With b = a x, rounded.
System rounded_system(const Problem& problem, std::string_view kind, const Matrix& a, const Matrix& x);

/// For a and x with which elimination makes no rounding error.
System exact_system(std::string_view kind, const Matrix& a, const Matrix& x);

/// The factors that a Getrs or a Getri is given.
lapack::Factors stored_factors(const Problem& problem, const Matrix& a);

/// Adds LAPACK's info, pivots and factors to a system with which elimination makes no rounding error.
System with_lapack_answer(Type type, System system);

/// Positive definite for Cholesky, well conditioned for QR, and diagonally dominant without pivoting.
System dense(const Problem& problem, Random& random);
System with_zero_column(const Problem& problem, Random& random);
/// With pivots that no getrf writes.
System with_junk_pivots(const Problem& problem, Random& random);
/// With one NaN or infinity in a.
System not_finite(const Problem& problem, Random& random);

/// Kinds 0 to lapack_kinds - 1 are those on which LAPACK tests its own LU, Cholesky or QR.
inline constexpr Index lapack_kinds = 11;
System lapack_kind(const Problem& problem, Index kind, Random& random);

/// At every step of elimination, each entry is zero or has |re| + |im| = 1: the arithmetic is exact, and
/// nearly every pivot is one of several equals. `defects` columns are combinations of the others.
Matrix tied_matrix(const Problem& problem, Index defects, Random& random);

/// A tied matrix scaled into the subnormal numbers, or to their edge.
System subnormal(const Problem& problem, Random& random);

/// T = [0 2 1; 1 1 0; 4 0 2] needs pivoting, is exact in single precision, and is not symmetric.
Matrix matrix_t();
/// T with the solution scale * (1, 2, 3), and in later columns solutions that differ from it and each other.
System system_t(const Problem& problem, Index scale);

}  // namespace shoal::test
