#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "cases.hpp"
#include "catalogue.hpp"
#include "device.hpp"
#include "kernels.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using generator::Family;

Recipes that_report(Index least_order) {
  Recipes recipes = of_every_kind();
  recipes.insert(recipes.end(), family_kernels().begin(), family_kernels().end());
  return where(recipes, [=](const Problem& problem) {
    return problem.has_info() && problem.family() != Family::qr && problem.n >= least_order;
  });
}

Recipes solvers(const std::string& orders) {
  Recipes recipes;
  for (const Problem& problem : generator::parse_problems("gesv f32,f64,c64,c128 n=" + orders))
    recipes.push_back({.problem = problem});
  return recipes;
}

// The identity, but for two rows and columns in which the later pivot is `gap` times the sum that it is
// compared with. The arithmetic is exact.
System nearly_singular(const Problem& problem, double gap, Random& random) {
  const Index k = random.between(1, problem.n - 1);
  const Index j = random.below(k);
  Matrix a = Matrix::diagonal(problem.n, 1.0);
  a(j, k) = a(k, j) = 1;
  a(k, k) = 1 + gap;
  const auto any_scale = [&] { return power_of_two(random.between(-12, 12)); };
  for (Index i = 0; i < problem.n; ++i) {
    const double scale = any_scale();
    a.scale_column(i, scale);
    a.scale_row(i, problem.family() == Family::cholesky ? scale : any_scale());
  }
  return system_of(problem, "a pivot near its rounding error",
                   problem.exchanges_rows() ? random.shuffled_rows(a) : a, random)
      .with_info(gap < 8 * precision(problem.type).eps() ? k + 1 : 0);
}

Matrix singular_matrix(const Problem& problem, Index kind, Random& random) {
  const Index n = problem.n;
  const std::vector<Index> at = random.permutation(n);
  Matrix a = kind == 1 ? random.matrix(problem.type, n, n) : random.integers(problem.type, n, n);
  for (Index e = 0; e < n; ++e) {
    if (kind == 0) a(at[0], e) = 3.0 * a(at[1], e);
    if (kind == 1) a(e, at[0]) = a(e, at[1]);
    if (kind == 2) a(at[0], e) = a(at[1], e) + a(at[2], e);
  }
  return a;
}

Index reported(const Kernel& kernel, const Batch& batch) {
  return std::ranges::count_if(launch(kernel, batch, {}),
                               [](const Answer& answer) { return answer.info != 0; });
}

TEST_CASE("a pivot fails at 6 eps of what it was made from and passes at 12, at any place and any scale") {
  for_each_kernel(that_report(2), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(problem.n > 32 ? 3 : 6, [&](Index k) {
      return nearly_singular(problem, (k % 3 == 1 ? 12 : 6) * precision(problem.type).eps(), random);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("every singular 2 x 2 matrix with entries from 1 to 9 is reported") {
  const auto pivoted = [](const Problem& problem) {
    return problem.n == 2 && problem.family() == Family::lu;
  };
  for_each_kernel(where(that_report(2), pivoted), [](const Kernel& kernel, Random& random) {
    Batch batch;
    for (int code = 0; code < 9 * 9 * 9 * 9; ++code) {
      const auto digit = [code](int place) { return static_cast<double>(code / place % 9 + 1); };
      const Matrix a = Matrix::by_rows({{digit(1), digit(9)}, {digit(81), digit(729)}});
      if (a(0, 0) * a(1, 1) == a(0, 1) * a(1, 0))
        batch.push_back(system_of(kernel.problem, "singular", a, random).with_info(2));
    }
    require(batch.size() == 209, "there are " + std::to_string(batch.size()));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("most singular matrices are reported: 85% to order 3, and 60% to order 64") {
  for_each_kernel(solvers(on_gpu() ? "2,3,4,8,12,24,32,48,64" : "2,3,12"), [](const Kernel& kernel,
                                                                              Random& random) {
    const Problem& problem = kernel.problem;
    const Index count = on_gpu() || problem.n <= 3 ? 400 : 100;
    for (Index kind = 0; kind < std::min<Index>(problem.n, 3); ++kind) {
      const Index found =
          reported(kernel, batch_of(count, [&](Index) {
                     return system_of(problem, "singular", singular_matrix(problem, kind, random), random);
                   }));
      require(100 * found >= (problem.n <= 3 ? 85 : 60) * count, "of kind " + std::to_string(kind) +
                                                                     " it reports " + std::to_string(found) +
                                                                     " in " + std::to_string(count));
    }
  });
}

TEST_CASE("a regular matrix is not reported for the scales of its rows and columns") {
  for_each_kernel(that_report(1), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index reach = precision(problem.type).safe_exponent / 5;
    const Batch batch = batch_of(2, [&](Index) {
      // Rows that are scaled apart leave pivoting no choice, so the matrix must need none.
      Problem dominant = problem;
      dominant.pivoting = problem.family() == Family::lu ? Pivoting::none : problem.pivoting;
      System system = dense(dominant, random);
      for (Index i = 0; i < problem.n; ++i) {
        const double scale = power_of_two(random.between(-reach, reach));
        system.a.scale_column(i, scale);
        system.a.scale_row(
            i, problem.family() == Family::cholesky ? scale : power_of_two(-reach * i / problem.n));
      }
      return system;
    });
    require(reported(kernel, with_shared_operands(problem, batch)) == 0, "it fails a scaled matrix");
  });
}

TEST_CASE("a determinant is NaN where a zero pivot meets NaN") {
  const auto wanted = [](const Problem& problem) {
    return problem.operation == Operation::det && problem.n >= 2;
  };
  for_each_kernel(family_kernels(wanted), [](const Kernel& kernel, Random& random) {
    Matrix a = Matrix::diagonal(kernel.problem.n, 1.0);
    a(0, 0) = 0;
    a(0, random.between(1, kernel.problem.n - 1)) = std::nan("");
    verify_each(kernel, {system_of(kernel.problem, "zero and NaN", a, random).with_info(1)}, random);
  });
}

TEST_CASE("pivots that are counted from 0 give NaN, and info where there is one") {
  Recipes recipes = of_every_kind();
  recipes.insert(recipes.end(), family_kernels().begin(), family_kernels().end());
  const auto reads_pivots = [](const Problem& problem) {
    return problem.has_pivots() && !problem.factors() && !shares_an_operand(problem);
  };
  for_each_kernel(where(recipes, reads_pivots), [](const Kernel& kernel, Random& random) {
    Batch batch = batch_of(3, [&](Index) { return dense(kernel.problem, random); });
    batch[1].junk_pivots = stored_factors(kernel.problem, batch[1].a).pivots;
    for (std::int32_t& pivot : batch[1].junk_pivots) --pivot;
    verify_each(kernel, batch, random);
  });
}

}  // namespace
}  // namespace shoal::test
