#include "system.hpp"

#include <algorithm>
#include <cmath>

#include "lapack.hpp"

namespace shoal::test {

namespace {

System zeroed(const Problem& problem, System system, Index first_column, Index end_column) {
  reference_of(problem).zero_columns(problem, system, first_column, end_column);
  return system;
}

}  // namespace

Batch batch_of(Index count, const std::function<System(Index)>& system) {
  Batch batch;
  batch.reserve(count);
  for (Index k = 0; k < count; ++k) batch.push_back(system(k));
  return batch;
}

Batch over_a_block(const Kernel& kernel, Index least, const std::function<System(Index)>& system) {
  return batch_of(std::max(least, kernel.systems_per_block + 1 + kernel.systems_per_block / 8), system);
}

System dense(const Problem& problem, Random& random) {
  return reference_of(problem).regular(problem, random);
}

System with_zero_column(const Problem& problem, Random& random) {
  System system = dense(problem, random);
  system.kind = "zero column";
  const Index column = random.below(system.a.columns());
  return zeroed(problem, std::move(system), column, column + 1);
}

System not_finite(const Problem& problem, Random& random) {
  System system = dense(problem, random);
  system.kind = "one entry not finite";
  const double part = random.pick({std::nan(""), infinite, -infinite});
  const Index i = random.below(system.a.rows());
  const Index j = random.below(system.a.columns());
  const Value entry = system.a(i, j);
  const bool imaginary = generator::is_complex(problem.type()) && random.coin();
  reference_of(problem).spoil(problem, system, i, j,
                              imaginary ? Value(entry.real(), part) : Value(part, entry.imag()));
  return system;
}

Batch sample_batch(const Problem& problem, Index count, Random& random) {
  const auto system = [&](Index k) {
    return k % 3 == 1 ? with_zero_column(problem, random) : dense(problem, random);
  };
  return with_shared_operands(problem, batch_of(count, system));
}

System rounded_system(const Problem& problem, std::string_view kind, const Matrix& a, const Matrix& x) {
  const Matrix held = rounded(problem.type(), a);
  return {.kind = kind, .a = held, .b = rounded(problem.type(), held * x), .consistent = true};
}

System system_of(const Problem& problem, std::string_view kind, const Matrix& a, Random& random) {
  return rounded_system(problem, kind, a, random.matrix(problem.type(), problem.n(), problem[field::nrhs]));
}

System exact_system(std::string_view kind, const Matrix& a, const Matrix& x) {
  return {.kind = kind, .a = a, .b = a * x, .x = x, .consistent = true};
}

System lapack_kind(const Problem& problem, Index kind, Random& random, std::optional<Index> kl,
                   std::optional<Index> ku) {
  const Index n = problem.n();
  const Precision format = precision(problem.type());
  const double worst_condition = 0.05 / format.eps();
  const auto make = [&](std::string_view name, lapack::Shape shape, Index exponent = 0) {
    shape.extra_rows = problem.has(field::m) ? problem[field::m] - n : 0;
    shape.kl = kl;
    shape.ku = ku;
    shape.positive_definite = part_of(problem, "a").hermitian;
    if (shape.positive_definite) shape.lower = shape.upper = shape.lower || shape.upper;
    return system_of(problem, name, lapack::latms(problem.type(), n, shape, random) * power_of_two(exponent),
                     random);
  };
  switch (kind) {
    case 0: return make("diagonal", {.lower = false, .upper = false});
    case 1: return make("upper triangular", {.lower = false});
    case 2: return make("lower triangular", {.upper = false});
    case 3: return make("well conditioned", {});
    case 4: return zeroed(problem, make("first column zero", {}), 0, 1);
    case 5: return zeroed(problem, make("last column zero", {}), n - 1, n);
    case 6: return zeroed(problem, make("zero from the middle column on", {}), n / 2, n);
    case 7: return make("condition sqrt(0.05 / eps)", {.condition = std::sqrt(worst_condition)});
    case 8: return make("condition 0.05 / eps", {.condition = worst_condition});
    case 9: return make("norm near underflow", {}, -format.safe_exponent);
    default: return make("norm near overflow", {}, format.safe_exponent);
  }
}

Matrix shallow_triangle(const Problem& problem, double size, Random& random) {
  Matrix matrix = Matrix::diagonal(problem.n(), 1.0);
  for (Index i = 1; i < problem.n(); i += 2)
    matrix(i, 2 * random.below((i + 1) / 2)) = size * random.unit(problem.type());
  return matrix;
}

System nearly_singular(const Problem& problem, double gap, Random& random) {
  const Index k = random.between(1, problem.n() - 1);
  const Index j = random.below(k);
  Matrix a = Matrix::diagonal(problem.n(), 1.0);
  a(j, k) = a(k, j) = 1;
  a(k, k) = 1 + gap;
  const auto any_scale = [&] { return power_of_two(random.between(-12, 12)); };
  for (Index i = 0; i < problem.n(); ++i) {
    const double scale = any_scale();
    a.scale_column(i, scale);
    a.scale_row(i, part_of(problem, "a").hermitian ? scale : any_scale());
  }
  return system_of(problem, "a pivot near its rounding error", a, random)
      .with_info(gap < 8 * precision(problem.type()).eps() ? k + 1 : 0);
}

Matrix matrix_t() { return Matrix::by_rows({{0, 2, 1}, {1, 1, 0}, {4, 0, 2}}); }

Matrix of_nan(const Matrix& shape) { return {shape.rows(), shape.columns(), {std::nan(""), std::nan("")}}; }

}  // namespace shoal::test
