#include <doctest/doctest.h>

#include <cmath>

#include "lapack.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

// The columns before `step` have nothing to eliminate, so the candidates of that step reach it unrounded,
// though moved by the earlier swaps. Their sizes agree in all but one bit.
System near_tie(const Problem& problem, Index step, Index bit, Random& random) {
  const int digits = precision(problem.type()).digits;
  System system = dense(problem, random);
  system.kind = "near tie";
  for (Index j = 0; j < step; ++j) {
    system.a(j, j) = 4;
    for (Index i = j + 1; i < problem.n(); ++i) system.a(i, j) = 0;
  }
  const Index significand = random.between(Index{1} << (digits - 1), (Index{1} << digits) - 1);
  for (Index i = step; i < problem.n(); ++i) {
    const Index mask = Index{1} << bit;
    const Index own = random.below(3) == 0 ? significand | mask : significand & ~mask;
    const double size = static_cast<double>(own) * power_of_two(1 - digits);
    const double imaginary = generator::is_complex(problem.type()) ? random.pick({0.0, 0.25, 0.5}) : 0;
    system.a(i, step) = Value(size - imaginary, imaginary) * random.unit(problem.type());
  }
  system.a = random.shuffled_rows(system.a);
  system.exact["pivots"] =
      leading(Matrix::column(lapack::getrf(problem.type(), system.a).pivots), step + 1, 1);
  return system;
}

// The identity, but for a column with `size` on the diagonal and 0.2% less below it. The equations below
// have far larger right-hand sides, so with any of them as the pivot that column's unknown loses every digit.
System with_decoys(const Problem& problem, Index size, Index exponent, Random& random) {
  const Index n = problem.n();
  const Index column = random.below(std::max<Index>(n - 1, 1));
  const double unit = power_of_two(exponent);
  const double lift = power_of_two(-exponent / 2);
  Matrix a = Matrix::diagonal(n, 1);
  Matrix x = random.integers(problem.type(), n, problem[field::nrhs]) * (unit * lift);
  a(column, column) = static_cast<double>(size) * unit * random.unit(problem.type());
  for (Index j = 0; j < problem[field::nrhs]; ++j) x(column, j) = lift * random.unit(problem.type());
  for (Index i = column + 1; i < n; ++i) {
    a(i, column) = std::floor(0.998 * static_cast<double>(size)) * unit * random.unit(problem.type());
    x.scale_row(i, static_cast<double>(size) * power_of_two(precision(problem.type()).digits + 8));
  }
  System system = rounded_system(problem, "decoys", random.shuffled_rows(a), x);
  system.x = x;
  return system;
}

TEST_CASE("of equal candidates the first in the swapped order is the pivot, as in LAPACK") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index) { return tied_system(kernel.problem, 0, random); };
    verify(kernel, over_a_block(kernel, 4, system), random);
  });
}

TEST_CASE("a candidate that is larger by one bit, even the last, is the pivot") {
  for_each_kernel(plain_kernels(writes_factors), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto system = [&](Index k) {
      const Index step = random.below(std::max<Index>(problem.n() - 1, 1));
      const Index bit = k % 2 == 0 ? 0 : random.below(precision(problem.type()).digits - 1);
      return near_tie(problem, step, bit, random);
    };
    verify(kernel, over_a_block(kernel, 8, system), random);
  });
}

TEST_CASE("a solve's pivot is within 0.1% of the largest, among subnormal numbers too") {
  // Gauss-Huard elimination seeks its pivots along rows.
  Recipes recipes = where(plain_kernels(factors), solves);
  std::erase_if(recipes, [](const Recipe& recipe) {
    return mapping_of(config_of(recipe)).algorithm == Algorithm::huard;
  });
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Index lowest = precision(kernel.problem.type()).subnormal_exponent;
    const auto system = [&](Index k) {
      const Index size = random.between(500, 4000);
      return with_decoys(kernel.problem, size, k % 2 == 0 ? -10 : lowest + random.below(12), random);
    };
    verify(kernel, over_a_block(kernel, 6, system), random);
  });
}

TEST_CASE("the smallest subnormal number is taken as a pivot over zeros") {
  for_each_kernel(plain_kernels(factors), [](const Kernel& kernel, Random& random) {
    const Index lowest = precision(kernel.problem.type()).subnormal_exponent;
    const auto system = [&](Index) { return with_decoys(kernel.problem, 1, lowest, random); };
    verify(kernel, batch_of(3, system), random);
  });
}

}  // namespace
}  // namespace shoal::test
