// Matrices for the tests of eigenvalues and of singular values.
#pragma once

#include <shoal/buffer.hpp>

#include "kernel.hpp"

namespace shoal::test {

/// Copies of the block down the diagonal, the last of which may be cut off.
Matrix repeated(const Matrix& block, Index rows, Index columns);

/// A long batch, whose matrix k is [k + 2, 1; 1, k + 2] and so has the values k + 1 and k + 3.
struct Pairs {
  static constexpr Index count = (1 << 21) + 1;

  Pairs();

  /// The systems whose values are wrong or out of order, or for which U diag(values) V' is not the matrix.
  static Index faults(const Buffer<double>& values, const Buffer<double>& u, const Buffer<double>& v,
                      bool descending);

  Buffer<double> a;
};

}  // namespace shoal::test
