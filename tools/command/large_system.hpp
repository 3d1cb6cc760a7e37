// One large matrix of a file, equilibrated and factored. The devices hold only its factors: whatever needs A
// reads it again, each rank its own part. Every call is collective, and every rank gets the same result.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include <shoal/large.hpp>

#include "job.hpp"

namespace shoal::command {

/// Whole columns, end to end, with the range and the digits that residuals need.
using Columns = std::vector<std::complex<long double>>;

class LargeSystem {
 public:
  LargeSystem(const large::Grid& grid, const Job& job, Array& a, std::int64_t system);

  /// Of A's entries. Otherwise it is not factored.
  [[nodiscard]] bool finite() const { return finite_; }
  [[nodiscard]] std::int64_t info() const { return lu_ ? lu_->info() : 0; }
  [[nodiscard]] long double norm() const { return norm_; }
  [[nodiscard]] const Columns& row_sums() const { return row_sums_; }

  // These need A to be finite and not singular.

  /// An estimate from above, for the equilibrated matrix.
  [[nodiscard]] double rcond() const;
  [[nodiscard]] Columns solve(Columns b) const;
  /// B - A X.
  [[nodiscard]] Columns residual(const Columns& b, const Columns& x) const;

 private:
  template <class Visit>
  void read_piece(const large::Piece& piece, Visit visit) const;
  template <class Visit>
  void read_own_part(Visit visit) const;

  void equilibrate();
  /// `op` is none or adjoint.
  [[nodiscard]] large::Lu factor_scaled(large::Matrix room, Op op) const;
  void add_up(Columns& values) const;
  [[nodiscard]] Columns apply_inverse(const large::Lu& lu, const Columns& b, Op op = Op::none) const;

  const large::Grid& grid_;
  const Job& job_;
  Array& a_;
  std::int64_t system_;
  std::int64_t n_;
  std::vector<large::Piece> pieces_;
  mutable std::vector<Value> scratch_;
  // Powers of two, so that scaling is exact.
  std::vector<long double> row_scales_;
  std::vector<long double> column_scales_;
  Columns row_sums_;
  long double norm_ = 0;
  long double scaled_norm_ = 0;
  bool finite_ = true;
  std::optional<large::Lu> lu_;
  // The estimate of rcond solves with the adjoint, which cuSOLVERMp cannot do from the factors of A.
  std::optional<large::Lu> adjoint_lu_;
};

/// The 1-norm.
long double norm_of(std::span<const Columns::value_type> column);

}  // namespace shoal::command
