#include <doctest/doctest.h>

#include <cstdint>
#include <limits>

#include "test_systems.hpp"

namespace shoal::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

void verify_in_place_and_apart(const Kernel& kernel, const Batch& batch, Random& random) {
  Placement placement = any_placement(random);
  placement.failures = true;
  placement.in_place = false;
  verify(kernel, batch, placement);
  placement.in_place = true;
  if (can_work_in_place(kernel.problem)) verify(kernel, batch, placement);
}

TEST_CASE("a singular system reports its first zero pivot, keeps finite factors and b, and harms no other") {
  for_each_kernel(plain_kernels(factors), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto system = [&](Index k) {
      if (k % 3 == 1) return dense(problem, random);
      if (k % 3 == 2) return with_zero_column(problem, random);
      // With b in the range of a, so that a small residual is no sign of health.
      return tied_system(problem, random.between(1, 3), random);
    };
    verify_in_place_and_apart(kernel, over_a_block(kernel, 4, system), random);
  });
}

TEST_CASE("small singular matrices give their known info") {
  const auto small = [](const Problem& problem) { return problem.n() == 2 || problem.n() == 3; };
  for_each_kernel(where(plain_kernels(factors), small), [](const Kernel& kernel, Random& random) {
    Batch batch;
    const auto add = [&](const Matrix& a, std::int32_t info) {
      if (a.rows() != kernel.problem.n()) return;
      const Matrix b = random.integers(kernel.problem.type(), a.rows(), kernel.problem[field::nrhs]);
      for (const Matrix& side : {b, a * b, b * 0.0}) {
        batch.push_back({.kind = "exactly singular", .a = a, .b = side, .info = info});
      }
    };
    add(Matrix::by_rows({{1, 2}, {2, 4}}), 2);
    add(Matrix(3, 3, 1), 2);
    add(Matrix::by_rows({{1, 2, 3}, {2, 4, 6}, {4, 1, 1}}), 3);
    verify_in_place_and_apart(kernel, batch, random);
  });
}

TEST_CASE("a matrix of zeros between two good ones fails alone, and swaps no rows") {
  for_each_kernel(where(plain_of_order(3), factors), [](const Kernel& kernel, Random& random) {
    const System zeros{.kind = "zeros",
                       .a = Matrix(3, 3),
                       .b = system_t(kernel.problem[field::nrhs], 2).b,
                       .info = 1,
                       .exact = {{"a", Matrix(3, 3)}, {"pivots", Matrix::column({1, 2, 3})}}};
    verify_in_place_and_apart(
        kernel, {system_t(kernel.problem[field::nrhs], 1), zeros, system_t(kernel.problem[field::nrhs], 3)},
        random);
  });
}

TEST_CASE("a matrix of NaN or of infinities leaves 32 others at their answer") {
  for_each_kernel(plain_of_order(8), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    for (const double fill : {nan, infinite}) {
      Batch batch = batch_of(33, [&](Index k) {
        const Matrix x(8, problem[field::nrhs], 0.5 * static_cast<double>(k + 1));
        return exact_system("2 I", Matrix::diagonal(8, 2), x);
      });
      System& bad = batch[random.below(33)];
      bad = {.kind = "not finite", .a = Matrix(8, 8, fill), .b = bad.b};
      verify(kernel, batch, random);
    }
  });
}

TEST_CASE("NaN and infinity stay in their own system and do not set info") {
  for_each_kernel(plain_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto system = [&](Index k) {
      System result = k % 6 == 0 ? not_finite(problem, random) : dense(problem, random);
      const double fill = random.pick({nan, -nan, infinite, -infinite});
      if (k % 6 == 2)
        result = {.kind = "a not finite", .a = Matrix(problem.n(), problem.n(), fill), .b = result.b};
      if (k % 6 == 4) result = {.kind = "b not finite", .a = result.a, .b = result.b * fill};
      return result;
    };
    verify(kernel, over_a_block(kernel, 6, system), random);
  });
}

TEST_CASE("junk pivots and singular factors given to getrs spoil only their own system") {
  for_each_kernel(plain_kernels(reads_pivots), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto system = [&](Index k) {
      if (k % 4 == 0) return with_junk_pivots(problem, random);
      return k % 4 == 2 ? with_zero_column(problem, random) : dense(problem, random);
    };
    verify(kernel, over_a_block(kernel, 5, system), random);
  });
}

}  // namespace
}  // namespace shoal::test
