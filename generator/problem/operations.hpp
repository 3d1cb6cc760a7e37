// What each operation is. The checks, the text form and the choice of a kernel all work from this table.
#pragma once

#include <array>
#include <string_view>

namespace shoal::generator {

enum class Operation {
  gesv,
  getrf,
  getrs,
  trsm,
  gemv,
  gemm,
  inverse,
  getri,
  det,
  potrf,
  potrs,
  posv,
  geqrf,
  gels
};

/// The factors that an operation makes or reads.
enum class Family { lu, cholesky, qr, triangle, product };

enum class Result { factors, solution, inverse, determinant, product };

struct OperationFacts {
  std::string_view name;
  Family family;
  bool factors;  // rather than reading stored ones
  Result result;
  std::string_view header;  // in templates/, beside its twin for a block
  std::string_view keys;    // of the text form
};

/// In the order of Operation.
inline constexpr std::array<OperationFacts, 14> all_operations{{
    {"gesv", Family::lu, true, Result::solution, "lu/gesv",
     "n nrhs a b x keep_factors algorithm pivoting rcond equilibrate shifted masked mixed assembly "
     "data_bytes rhs consume"},
    {"getrf", Family::lu, true, Result::factors, "lu/getrf",
     "n a algorithm pivoting rcond shifted masked mixed assembly data_bytes"},
    {"getrs", Family::lu, false, Result::solution, "lu/getrs",
     "n nrhs op a b x algorithm pivoting masked mixed"},
    {"trsm", Family::triangle, false, Result::solution, "triangular/team",
     "n nrhs side triangle op diagonal a b x algorithm"},
    {"gemv", Family::product, false, Result::product, "product/product", "m n op a x y"},
    {"gemm", Family::product, false, Result::product, "product/product", "m n k op_a op_b a b c"},
    {"inverse", Family::lu, true, Result::inverse, "lu/inverse",
     "n a x algorithm pivoting rcond shifted masked mixed assembly data_bytes"},
    {"getri", Family::lu, false, Result::inverse, "lu/inverse", "n a x algorithm pivoting mixed"},
    {"det", Family::lu, true, Result::determinant, "lu/det", "n a logarithm algorithm mixed"},
    {"potrf", Family::cholesky, true, Result::factors, "cholesky/team", "n triangle a algorithm mixed"},
    {"potrs", Family::cholesky, false, Result::solution, "cholesky/team",
     "n nrhs triangle a b x algorithm masked mixed"},
    {"posv", Family::cholesky, true, Result::solution, "cholesky/team",
     "n nrhs triangle a b x keep_factors algorithm shifted masked mixed assembly data_bytes rhs consume"},
    {"geqrf", Family::qr, true, Result::factors, "qr/team", "m n a algorithm"},
    {"gels", Family::qr, true, Result::solution, "qr/team", "m n nrhs a b x keep_factors algorithm"},
}};

constexpr const OperationFacts& facts_of(Operation operation) {
  return all_operations[static_cast<int>(operation)];
}

/// The operation that only makes a family's factors.
constexpr Operation factoring_of(Family family) {
  return family == Family::qr         ? Operation::geqrf
         : family == Family::cholesky ? Operation::potrf
                                      : Operation::getrf;
}

}  // namespace shoal::generator
