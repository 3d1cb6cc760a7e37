#include "system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace shoal::test {

namespace {

System zeroed(const Problem& problem, System system, Index first_column, Index end_column) {
  for (Index j = first_column; j < end_column; ++j) {
    system.a.scale_column(j, 0.0);
    if (problem.family() == generator::Family::cholesky) system.a.scale_row(j, 0.0);
  }
  const bool succeeds =
      problem.operation == Operation::geqrf || (problem.operation == Operation::gels && all_zero(system.a));
  system.info = succeeds ? 0 : static_cast<std::int32_t>(first_column + 1);
  return system;
}

// LAPACK has no such routine.
Matrix unpivoted_lu(Matrix a) {
  const Index n = a.rows();
  for (Index k = 0; k < n; ++k) {
    for (Index i = k + 1; i < n; ++i) {
      if (a(k, k) != 0.0) a(i, k) /= a(k, k);
      for (Index j = k + 1; j < n; ++j) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return a;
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

Batch with_shared_operands(const Problem& problem, Batch batch) {
  const bool shares_a = problem.a.kind() == Layout::Kind::shared;
  const bool shares_b = problem.b.kind() == Layout::Kind::shared;
  if (!shares_a && !shares_b) return batch;
  const System first = batch.front();
  for (System& system : batch) {
    const System& owner_of_a = shares_a ? first : system;
    system = {.kind = owner_of_a.kind,
              .a = owner_of_a.a,
              .b = shares_b ? first.b : system.b,
              .info = owner_of_a.info};
  }
  return batch;
}

System rounded_system(const Problem& problem, std::string_view kind, const Matrix& a, const Matrix& x) {
  const Matrix held = rounded(problem.type, a);
  return {.kind = kind, .a = held, .b = rounded(problem.type, held * x), .consistent = true};
}

System exact_system(std::string_view kind, const Matrix& a, const Matrix& x) {
  return {.kind = kind, .a = a, .b = a * x, .x = x, .consistent = true};
}

lapack::Factors stored_factors(const Problem& problem, const Matrix& a) {
  const Matrix factored = applied(problem.op, a);
  if (problem.exchanges_rows()) return lapack::getrf(problem.type, factored);
  return {.lu = rounded(problem.type, unpivoted_lu(factored)), .pivots = {}};
}

System with_lapack_answer(Type type, System system) {
  lapack::Factors factors = lapack::getrf(type, system.a);
  system.info = factors.info;
  system.pivots = std::move(factors.pivots);
  system.lu = std::move(factors.lu);
  return system;
}

System dense(const Problem& problem, Random& random) {
  const Index n = problem.n;
  Matrix a;
  if (problem.family() == generator::Family::cholesky) {
    a = lapack::latms(problem.type, n, {.condition = 100, .positive_definite = true}, random);
  } else if (problem.family() == generator::Family::qr) {
    a = lapack::latms(problem.type, n, {.extra_rows = problem.m - n}, random);
  } else {
    a = random.matrix(problem.type, n, n);
  }
  if (problem.pivoting == Pivoting::none) {
    for (Index i = 0; i < n; ++i) a(i, i) += random.unit(problem.type) * (2.0 * n);
    a = rounded(problem.type, a * (1.0 / n));
  }
  return {.kind = "dense", .a = a, .b = random.matrix(problem.type, problem.rows(), problem.nrhs)};
}

System with_zero_column(const Problem& problem, Random& random) {
  const Index column = random.below(problem.n);
  System system = zeroed(problem, dense(problem, random), column, column + 1);
  system.kind = "zero column";
  return system;
}

System with_junk_pivots(const Problem& problem, Random& random) {
  System result = dense(problem, random);
  result.kind = "junk pivots";
  const auto past_the_end = static_cast<std::int32_t>(problem.n + 1);
  for (Index i = 0; i < problem.n; ++i)
    result.junk_pivots.push_back(random.pick({0, 1, -1, past_the_end, 33, 1 << 20, INT32_MAX, INT32_MIN}));
  return result;
}

System not_finite(const Problem& problem, Random& random) {
  using Limits = std::numeric_limits<double>;
  System system = dense(problem, random);
  system.kind = "one entry not finite";
  const double part = random.pick({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()});
  const Index place = random.below(std::ssize(system.a.values()));
  Value& entry = system.a.values()[place];
  if (generator::is_complex(problem.type) && random.coin()) {
    entry.imag(part);
  } else {
    entry.real(part);
  }
  if (problem.family() == generator::Family::cholesky) {
    const Index i = place % problem.n;
    const Index j = place / problem.n;
    // An infinite pivot is positive, and the imaginary part of any is ignored.
    system.a(j, i) = i == j ? Limits::quiet_NaN() : std::conj(entry);
    system.info = static_cast<std::int32_t>(std::max(i, j) + 1);
  }
  return system;
}

System lapack_kind(const Problem& problem, Index kind, Random& random) {
  const Index n = problem.n;
  const Precision format = precision(problem.type);
  const double worst_condition = 0.05 / format.eps();
  const auto make = [&](std::string_view name, lapack::Shape shape, Index exponent = 0) {
    shape.extra_rows = problem.rows() - n;
    shape.positive_definite = problem.family() == generator::Family::cholesky;
    if (shape.positive_definite) shape.lower = shape.upper = shape.lower || shape.upper;
    const Matrix a = lapack::latms(problem.type, n, shape, random) * power_of_two(exponent);
    return rounded_system(problem, name, a, random.matrix(problem.type, n, problem.nrhs));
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

// A column has ones between two of the points 0..n. Such a matrix is totally unimodular, which elimination
// preserves, and its columns are independent where their pairs of points form a tree.
Matrix tied_matrix(const Problem& problem, Index defects, Random& random) {
  const Index n = problem.n;
  const std::vector<Index> points = random.permutation(n + 1);
  const std::vector<Index> columns = random.permutation(n);
  Matrix a(n, n);
  for (Index edge = 0; edge < n; ++edge) {
    const Index joined = std::min(edge + 1, std::max<Index>(n + 1 - defects, 1));
    const Index from = points[edge < n - defects ? edge + 1 : random.below(joined)];
    const Index to = points[random.below(joined)];
    const Value unit = random.unit(problem.type);
    for (Index i = std::min(from, to); i < std::max(from, to); ++i) a(i, columns[edge]) = unit;
  }
  for (Index i = 0; i < n; ++i) {
    a.scale_row(i, random.unit(problem.type));
    // This row ties with the others in |re| + |im|, but would lose by modulus.
    if (generator::is_complex(problem.type) && random.coin()) a.scale_row(i, {0.5, 0.5});
  }
  return random.shuffled_rows(a);
}

System subnormal(const Problem& problem, Random& random) {
  const Precision format = precision(problem.type);
  // Products of complex halves need two more bits to stay exact.
  const Index lowest = format.subnormal_exponent + (generator::is_complex(problem.type) ? 2 : 0);
  const Index exponent = random.coin() ? lowest : random.between(lowest, format.normal_exponent + 1);
  const Matrix a = tied_matrix(problem, 0, random) * power_of_two(exponent);
  return with_lapack_answer(
      problem.type, exact_system("subnormal", a, random.integers(problem.type, problem.n, problem.nrhs)));
}

Matrix matrix_t() { return Matrix::by_rows({{0, 2, 1}, {1, 1, 0}, {4, 0, 2}}); }

System system_t(const Problem& problem, Index scale) {
  // Counting columns in base 1009 keeps the entries small enough for single precision to be exact.
  constexpr Index base = 1009;
  Matrix x(3, problem.nrhs);
  for (Index j = 0; j < problem.nrhs; ++j) {
    const Index high_digit = j / base;
    x(0, j) = static_cast<double>(scale + j % base);
    x(1, j) = static_cast<double>(2 * scale + high_digit);
    x(2, j) = static_cast<double>(3 * scale);
  }
  System system = exact_system("T", matrix_t(), x);
  system.pivots = {3, 3, 3};
  return system;
}

}  // namespace shoal::test
