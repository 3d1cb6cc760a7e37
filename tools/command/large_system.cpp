#include "large_system.hpp"

#include <algorithm>
#include <cmath>

#include "interruption.hpp"
#include "residual.hpp"

namespace shoal::command {
namespace {

using Extended = Columns::value_type;
using Reduction = large::Ranks::Reduction;

long double modulus_of(Value value) {
  return value.imag() == 0 ? std::abs(value.real()) : magnitude(Extended(value));
}

/// Turns each line's largest modulus into the scale that brings it between 1 and 2.
void invert_to_powers(std::vector<long double>& largest) {
  for (long double& size : largest) size = size == 0 ? 1 : std::ldexp(1.0L, -std::ilogb(size));
}

large::Matrix room_for_factors(const large::Grid& grid, const Job& job) try {
  return {grid, job.chunk.type, job.chunk.n, job.chunk.n};
} catch (const Error& error) {
  if (error.kind() != Error::Kind::out_of_memory) throw;
  throw Error(error.kind(), error.what() + std::string(". To solve only A's diagonal blocks, give --blocks"));
}

}  // namespace

long double norm_of(std::span<const Extended> column) {
  long double sum = 0;
  for (const Extended& value : column) sum += magnitude(value);
  return sum;
}

template <class Visit>
void LargeSystem::read_piece(const large::Piece& piece, Visit visit) const {
  DeferredInterruption::check();
  read_slice(a_, job_.a_extents, {{system_, piece.row, piece.column}, {1, piece.rows, piece.columns}},
             scratch_, [&](std::int64_t, std::int64_t i, std::int64_t j, Value value) {
               visit(piece.row + i, piece.column + j, value);
             });
}

template <class Visit>
void LargeSystem::read_own_part(Visit visit) const {
  large::together(grid_.ranks(), [&] {
    for (const large::Piece& piece : pieces_) read_piece(piece, visit);
  });
}

LargeSystem::LargeSystem(const large::Grid& grid, const Job& job, Array& a, std::int64_t system)
    : grid_(grid), job_(job), a_(a), system_(system), n_(job.chunk.n) {
  // First, so that one that does not fit is refused before any reading.
  large::Matrix matrix = room_for_factors(grid, job);
  std::optional<large::Matrix> adjoint;
  if (grid.library() == large::Library::cusolver_mp) adjoint = room_for_factors(grid, job);
  pieces_ = matrix.own_pieces();
  if (!a.info().fortran_order) std::ranges::stable_sort(pieces_, {}, &large::Piece::row);
  equilibrate();
  if (!finite_) return;
  lu_ = factor_scaled(std::move(matrix), Op::none);
  if (adjoint && lu_->info() == 0) adjoint_lu_ = factor_scaled(std::move(*adjoint), Op::adjoint);
}

void LargeSystem::add_up(Columns& values) const {
  grid_.ranks().reduce({reinterpret_cast<long double*>(values.data()), 2 * values.size()}, Reduction::sum);
}

void LargeSystem::equilibrate() {
  row_scales_.assign(n_, 0);
  row_sums_.assign(n_, 0);
  std::vector<long double> sums(n_);
  read_own_part([&](std::int64_t i, std::int64_t j, Value value) {
    const long double size = modulus_of(value);
    row_scales_[i] = std::max(row_scales_[i], size);
    row_sums_[i] += value;
    sums[j] += size;
  });
  add_up(row_sums_);
  grid_.ranks().reduce(sums, Reduction::sum);
  finite_ = std::ranges::all_of(sums, [](long double sum) { return std::isfinite(sum); });
  if (!finite_) return;
  norm_ = std::ranges::max(sums);
  grid_.ranks().reduce(row_scales_, Reduction::largest);
  invert_to_powers(row_scales_);

  column_scales_.assign(n_, 0);
  sums.assign(n_, 0);
  read_own_part([&](std::int64_t i, std::int64_t j, Value value) {
    const long double size = modulus_of(value) * row_scales_[i];
    column_scales_[j] = std::max(column_scales_[j], size);
    sums[j] += size;
  });
  grid_.ranks().reduce(sums, Reduction::sum);
  grid_.ranks().reduce(column_scales_, Reduction::largest);
  invert_to_powers(column_scales_);
  for (std::int64_t j = 0; j < n_; ++j) scaled_norm_ = std::max(scaled_norm_, sums[j] * column_scales_[j]);
}

large::Lu LargeSystem::factor_scaled(large::Matrix room, Op op) const {
  room.fill([&](const large::Piece& piece) {
    const large::Piece mirrored{piece.column, piece.row, piece.columns, piece.rows};
    read_piece(op == Op::none ? piece : mirrored, [&](std::int64_t i, std::int64_t j, Value value) {
      value = Value(Extended(value) * (row_scales_[i] * column_scales_[j]));
      if (op != Op::none) {
        std::swap(i, j);
        value = std::conj(value);
      }
      piece.values[(j - piece.column) * piece.rows + i - piece.row] = value;
    });
  });
  return large::Lu(std::move(room), large::IfSingular::keep_factors);
}

Columns LargeSystem::apply_inverse(const large::Lu& lu, const Columns& b, Op op) const {
  large::Matrix sides(grid_, job_.chunk.type, n_, std::ssize(b) / n_);
  sides.fill([&](const large::Piece& piece) {
    piece.for_each([&](std::int64_t i, std::int64_t j, Value& value) { value = Value(b[j * n_ + i]); });
  });
  Columns x(b.size());
  lu.solve(std::move(sides), op).visit([&](const large::Piece& piece) {
    piece.for_each([&](std::int64_t i, std::int64_t j, Value value) { x[j * n_ + i] = value; });
  });
  add_up(x);
  return x;
}

Columns LargeSystem::solve(Columns b) const {
  for (std::size_t k = 0; k < b.size(); ++k) b[k] *= row_scales_[k % n_];
  Columns x = apply_inverse(*lu_, b);
  for (std::size_t k = 0; k < x.size(); ++k) x[k] *= column_scales_[k % n_];
  return x;
}

Columns LargeSystem::residual(const Columns& b, const Columns& x) const {
  Columns r = grid_.ranks().rank() == 0 ? b : Columns(b.size());
  const std::int64_t count = std::ssize(b);
  read_own_part([&](std::int64_t i, std::int64_t j, Value value) {
    const long double real = value.real();
    const long double imaginary = value.imag();
    for (std::int64_t first = 0; first < count; first += n_) {
      const Extended& factor = x[first + j];
      r[first + i] -= factor * real;
      if (imaginary != 0) r[first + i] -= Extended(-factor.imag(), factor.real()) * imaginary;
    }
  });
  add_up(r);
  return r;
}

// Hager's climb to the inverse's largest column, with Higham's vector for the matrices that mislead it.
double LargeSystem::rcond() const {
  constexpr int most_steps = 5;
  const auto order = static_cast<long double>(n_);
  long double inverse_norm = 0;
  Columns x(n_, 1 / order);
  for (int step = 0; step < most_steps; ++step) {
    Columns y = apply_inverse(*lu_, x);
    const long double reached = norm_of(y);
    if (!std::isfinite(reached)) return 0;
    if (reached <= inverse_norm) break;
    inverse_norm = reached;
    for (Extended& value : y) value = value == Extended() ? 1 : value / magnitude(value);
    const Columns slope = adjoint_lu_ ? apply_inverse(*adjoint_lu_, y) : apply_inverse(*lu_, y, Op::adjoint);
    x.assign(n_, 0);
    x[std::ranges::max_element(slope, {}, magnitude<Extended>) - slope.begin()] = 1;
  }
  for (std::int64_t i = 0; i < n_; ++i) x[i] = (i % 2 == 0 ? 1 : -1) * (1 + i / order);
  inverse_norm = std::max(inverse_norm, norm_of(apply_inverse(*lu_, x)) / norm_of(x));
  return static_cast<double>(1 / (scaled_norm_ * inverse_norm));
}

}  // namespace shoal::command
