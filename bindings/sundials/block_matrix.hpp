#pragma once

#include <sundials/sundials_matrix.h>

#include "space.hpp"

namespace shoal::sun {

/// The content of a SUNMatrix. Its arithmetic is done by Gemv plans, so that it needs no kernel of its own.
class BlockMatrix {
 public:
  /// Of zeros.
  explicit BlockMatrix(const Space& space);

  /// Refuses any other kind of matrix.
  static BlockMatrix& of(const char* name, SUNMatrix matrix);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] Buffer<Real>& entries() { return entries_; }
  [[nodiscard]] std::int64_t stored_reals() const { return std::ssize(entries_) + std::ssize(ones_); }

  /// At 0 the old entries are not read.
  void scale(Real factor);
  /// this = factor this + other, with the same rule.
  void scale_and_add(Real factor, const BlockMatrix& other);
  void add_identity();
  /// y = this x.
  void multiply(N_Vector x, N_Vector y);

 private:
  void combine(Real alpha, const Operand& columns, Real beta);

  Space space_;
  Buffer<Real> entries_;
  Buffer<Real> ones_;
  Staging staging_;
};

}  // namespace shoal::sun
