#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "lapack.hpp"
#include "problem/text.hpp"
#include "test_systems.hpp"

namespace shoal::test {

bool is_plain(const Problem& problem) {
  return exchanges_rows(problem) && (solves(problem) || writes_factors(problem)) && !problem[lu::rcond] &&
         !problem[lu::equilibrate];
}

Recipes plain_kernels() {
  return kernels([](const Problem& problem) { return is_plain(problem) && !shares_an_operand(problem); });
}

Recipes plain_kernels(const Wanted& wanted) { return where(plain_kernels(), wanted); }

Recipes plain_of_order(Index n) {
  return plain_kernels([n](const Problem& problem) { return problem.n() == n; });
}

System with_lapack_factors(const Problem& problem, System system) {
  if (!reads_pivots(problem)) return system;
  const lapack::Factors made = lapack::getrf(problem.type(), applied(problem[field::op], system.a));
  system.given = {{"a", made.lu}, {"pivots", Matrix::column(made.pivots)}};
  return system;
}

System with_lapack_answer(const Problem& problem, System system) {
  const lapack::Factors made = lapack::getrf(problem.type(), system.a);
  system.exact = {{"a", made.lu}, {"pivots", Matrix::column(made.pivots)}};
  return with_lapack_factors(problem, std::move(system)).with_info(made.info);
}

System with_junk_pivots(const Problem& problem, System system, const std::vector<std::int32_t>& pivots) {
  system.kind = "junk pivots";
  system.given["pivots"] = Matrix::column(pivots);
  Index first = 0;
  while (pivots.at(first) > first && pivots[first] <= problem.n()) ++first;
  return std::move(system).with_info(inverts(problem) ? first + 1 : 0);
}

System with_junk_pivots(const Problem& problem, Random& random) {
  const auto past_the_end = static_cast<std::int32_t>(problem.n() + 1);
  std::vector<std::int32_t> pivots(problem.n());
  for (std::int32_t& pivot : pivots)
    pivot = random.pick({0, 1, -1, past_the_end, 33, 1 << 20, INT32_MAX, INT32_MIN});
  if (pivots.back() == problem.n()) pivots.back() = 0;
  return with_junk_pivots(problem, dense(problem, random), pivots);
}

// A column has ones between two of the points 0..n. Such a matrix is totally unimodular, which elimination
// preserves, and its columns are independent where their pairs of points form a tree.
Matrix tied_matrix(const Problem& problem, Index defects, Random& random) {
  const Index n = problem.n();
  const std::vector<Index> points = random.permutation(n + 1);
  const std::vector<Index> columns = random.permutation(n);
  Matrix a(n, n);
  for (Index edge = 0; edge < n; ++edge) {
    const Index joined = std::min(edge + 1, std::max<Index>(n + 1 - defects, 1));
    const Index from = points[edge < n - defects ? edge + 1 : random.below(joined)];
    const Index to = points[random.below(joined)];
    const Value unit = random.unit(problem.type());
    for (Index i = std::min(from, to); i < std::max(from, to); ++i) a(i, columns[edge]) = unit;
  }
  for (Index i = 0; i < n; ++i) {
    a.scale_row(i, random.unit(problem.type()));
    // This row ties with the others in |re| + |im|, but would lose by modulus.
    if (generator::is_complex(problem.type()) && random.coin()) a.scale_row(i, {0.5, 0.5});
  }
  return random.shuffled_rows(a);
}

System tied_system(const Problem& problem, Index defects, Random& random) {
  const Matrix a = tied_matrix(problem, defects, random);
  return with_lapack_answer(
      problem, exact_system("ties", a, random.integers(problem.type(), problem.n(), problem[field::nrhs])));
}

System subnormal(const Problem& problem, Random& random) {
  const Precision format = precision(problem.type());
  // Products of complex halves need two more bits to stay exact.
  const Index lowest = format.subnormal_exponent + (generator::is_complex(problem.type()) ? 2 : 0);
  const Index exponent = random.coin() ? lowest : random.between(lowest, format.normal_exponent + 1);
  const Matrix a = tied_matrix(problem, 0, random) * power_of_two(exponent);
  return with_lapack_answer(
      problem,
      exact_system("subnormal", a, random.integers(problem.type(), problem.n(), problem[field::nrhs])));
}

Matrix embedded(const Matrix& block, Index n, Random& random) {
  Matrix matrix = Matrix::diagonal(n, 1.0);
  const Index start = random.between(0, n - block.rows());
  for (Index j = 0; j < block.columns(); ++j) {
    for (Index i = 0; i < block.rows(); ++i) matrix(start + i, start + j) = block(i, j);
  }
  return matrix;
}

System system_t(Index columns, Index scale) {
  // Counting columns in base 1009 keeps the entries small enough for single precision to be exact.
  constexpr Index base = 1009;
  Matrix x(3, columns);
  for (Index j = 0; j < columns; ++j) {
    const Index high_digit = j / base;
    x(0, j) = static_cast<double>(scale + j % base);
    x(1, j) = static_cast<double>(2 * scale + high_digit);
    x(2, j) = static_cast<double>(3 * scale);
  }
  System system = exact_system("T", matrix_t(), x);
  system.exact["pivots"] = Matrix(3, 1, 3);
  return system;
}

TEST_CASE("the reference gives getrs the pivots and the factors that LAPACK would") {
  Random random("stored");
  for (const Problem& problem : generator::parse_problems("getrs f32,c128 n=1,5,12 op=none,adjoint")) {
    CAPTURE(to_text(problem));
    System system = tied_system(problem, 0, random);
    const Operands right = std::exchange(system.given, {});
    const Operands found = inputs_of(problem, system);
    CHECK(found.at("a") == right.at("a"));
    CHECK(found.at("pivots") == right.at("pivots"));
  }
}

}  // namespace shoal::test
