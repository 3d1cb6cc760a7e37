#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "depth.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

Recipes that_report(Index least_order) {
  return kernels(
      [=](const Problem& problem) { return signature_of(problem).info && problem.n() >= least_order; });
}

Matrix singular_matrix(const Problem& problem, Index kind, Random& random) {
  const Index n = problem.n();
  const std::vector<Index> at = random.permutation(n);
  Matrix a = kind == 1 ? random.matrix(problem.type(), n, n) : random.integers(problem.type(), n, n);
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
    const Batch batch = batch_of(problem.n() > 32 ? 3 : 6, [&](Index k) {
      System system =
          nearly_singular(problem, (k % 3 == 1 ? 12 : 6) * precision(problem.type()).eps(), random);
      if (!exchanges_rows(problem)) return system;
      return with_lapack_factors(problem,
                                 system_of(problem, system.kind, random.shuffled_rows(system.a), random))
          .with_info(system.info);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("every singular 2 x 2 matrix with entries from 1 to 9 is reported") {
  const auto smallest = [](const Problem& problem) { return problem.n() == 2; };
  for_each_kernel(where(that_report(2), smallest), [](const Kernel& kernel, Random& random) {
    Batch batch;
    for (int code = 0; code < 9 * 9 * 9 * 9; ++code) {
      const auto digit = [code](int place) { return static_cast<double>(code / place % 9 + 1); };
      const Matrix a = Matrix::by_rows({{digit(1), digit(9)}, {digit(81), digit(729)}});
      if (a(0, 0) * a(1, 1) == a(0, 1) * a(1, 0))
        batch.push_back(with_lapack_factors(kernel.problem, system_of(kernel.problem, "singular", a, random))
                            .with_info(2));
    }
    require(batch.size() == 209, "there are " + std::to_string(batch.size()));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("most singular matrices are reported: 85% to order 3, and 60% to order 64") {
  const Texts texts = slow()     ? Texts{on_gpu() ? "gesv f32,f64,c64,c128 n=2,3,4,8,12,24,32,48,64"
                                                  : "gesv f32,f64,c64,c128 n=2,3,12"}
                      : on_gpu() ? Texts{"gesv f32,f64,c64,c128 n=2,3,12", "gesv f64 n=8,32,64"}
                                 : Texts{"gesv f32,f64,c64 n=3", "gesv f64,c128 n=2", "gesv f64 n=12"};
  for_each_kernel(recipes_of(texts), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index count = on_gpu() || problem.n() <= 3 ? 400 : 100;
    for (Index kind = 0; kind < std::min<Index>(problem.n(), 3); ++kind) {
      const Index found =
          reported(kernel, batch_of(count, [&](Index) {
                     return system_of(problem, "singular", singular_matrix(problem, kind, random), random);
                   }));
      require(100 * found >= (problem.n() <= 3 ? 85 : 60) * count,
              "of kind " + std::to_string(kind) + " it reports " + std::to_string(found) + " in " +
                  std::to_string(count));
    }
  });
}

TEST_CASE("a regular matrix is not reported for the scales of its rows and columns") {
  for_each_kernel(that_report(1), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index reach = precision(problem.type()).safe_exponent / 5;
    const Batch batch = batch_of(2, [&](Index) {
      // Rows that are scaled apart leave pivoting no choice, so the matrix must need none.
      System system =
          dense(Problem(lu::gesv, problem.type(), problem.n()).set(lu::pivoting, Pivoting::none), random);
      system = with_any_b(problem, "scaled", system.a, random);
      for (Index i = 0; i < problem.n(); ++i) {
        system.a.scale_column(i, power_of_two(random.between(-reach, reach)));
        system.a.scale_row(i, power_of_two(-reach * i / problem.n()));
      }
      return system;
    });
    require(reported(kernel, with_shared_operands(problem, batch)) == 0, "it fails a scaled matrix");
  });
}

TEST_CASE("pivots that are counted from 0 give NaN, and info where there is one") {
  for_each_kernel(kernels(reads_pivots), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Batch batch = batch_of(3, [&](Index) { return with_lapack_factors(problem, dense(problem, random)); });
    std::vector<std::int32_t> pivots;
    for (const Value pivot : batch[1].given.at("pivots").values())
      pivots.push_back(static_cast<std::int32_t>(pivot.real()) - 1);
    batch[1] = with_junk_pivots(problem, batch[1], pivots);
    verify_each(kernel, batch, random);
  });
}

}  // namespace
}  // namespace shoal::test
