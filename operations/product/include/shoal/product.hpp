// Products of matrices and vectors.
#pragma once

#include <shoal/types.hpp>

namespace shoal {

/// y = alpha op(A) x + beta y, where A is m x n and a vector is a matrix of one column.
/// Takes a, x and y, and optionally alpha and beta.
struct Gemv {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Op op = Op::none;
  Layout a = {};
  Layout x = {};
  Layout y = {};
};

/// C = alpha op(A) op(B) + beta C, where op(A) is m x k and op(B) is k x n.
/// Takes a, b and c, and optionally alpha and beta.
struct Gemm {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  std::optional<std::int64_t> k = {};  ///< Follows n unless given.
  Op op_a = Op::none;
  Op op_b = Op::none;
  Layout a = {};
  Layout b = {};
  Layout c = {};
};

}  // namespace shoal
