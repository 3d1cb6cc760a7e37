// Inputs on which Gauss-Huard elimination alone goes wrong, and those that must not need LU behind it.
#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "depth.hpp"
#include "problem/text.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

// Each way to fetch a strip, to do a panel and to fall back.
const Recipes& huard_kernels() {
  static const Recipes all = [] {
    Texts texts{"gesv f64 n=27", "gesv f32 n=35 nrhs=2 algorithm=huard",
                "gesv c64 n=19 a=row-major b=row-major nrhs=6 algorithm=huard",
                "gesv c128 n=18 a=interleaved b=interleaved algorithm=huard", "gesv f64 n=101 a=row-major"};
    if (slow() || on_gpu()) {
      texts.insert(
          texts.end(),
          {"gesv f32,f64,c64,c128 n=1,8,9,54,67,128 nrhs=1,3,20 algorithm=huard",
           "gesv f32,f64,c64,c128 n=23,64 a=row-major,interleaved,pointers:70,row-major:67 algorithm=huard",
           "gesv f32,f64,c64 n=192,255,256"});
    }
    return recipes_of(texts);
  }();
  return all;
}

// Its inverse grows exponentially, though pivoting takes every pivot from the diagonal. The triangle may be a
// block as small as a panel.
Matrix ill_conditioned_triangle(const Problem& problem, Random& random) {
  const Index n = problem.n();
  // The inverse of a larger one would overflow single precision.
  const Index most = std::min<Index>(n, generator::real_bytes(problem.type()) == 4 ? 100 : n);
  const Index size = random.pick({most, most, Index{8}, random.between(1, most)});
  const double spread = random.pick({0.1, 0.5, 1.0, 2.0});
  Matrix a = random.matrix(problem.type(), n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const bool inside = i < j && i / size == j / size;
      a(i, j) = i == j ? 1 : inside ? static_cast<float>(0.99 * (spread * std::abs(random.real()) - 1)) : 0;
    }
  }
  return a;
}

Index count_for(const Problem& problem) { return on_gpu() || slow() ? 60 : problem.n() > 64 ? 3 : 12; }

TEST_CASE("Gauss-Huard meets the ratio where its triangular factor is ill-conditioned, among good systems") {
  for_each_kernel(huard_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    verify(kernel,
           batch_of(count_for(problem),
                    [&](Index k) {
                      return k % 3 == 1 ? dense(problem, random)
                                        : system_of(problem, "triangle",
                                                    ill_conditioned_triangle(problem, random), random);
                    }),
           random);
  });
}

TEST_CASE("Gauss-Huard meets the ratio with a or x near an end of the range") {
  for_each_kernel(huard_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    // Ten bits leave room for the sums.
    const Index end = -precision(problem.type()).normal_exponent - 10;
    verify(kernel,
           batch_of(count_for(problem),
                    [&](Index k) {
                      const Index exponent = (k % 4 < 2 ? -1 : 1) * (end - random.pick({0, 0, 4, 12, 24}));
                      const Matrix a = random.matrix(problem.type(), problem.n(), problem.n());
                      Matrix x = random.matrix(problem.type(), problem.n(), problem[field::nrhs]);
                      if (k % 2 == 1)
                        return rounded_system(problem, "extreme a", a * power_of_two(exponent), x);
                      x.scale_column(random.below(problem[field::nrhs]), power_of_two(exponent));
                      return rounded_system(problem, "extreme x", a, x);
                    }),
           random);
  });
}

TEST_CASE("a system that looks singular gets LU's info") {
  for_each_kernel(huard_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    if (problem.n() < 2) return;
    verify(kernel,
           batch_of(count_for(problem),
                    [&](Index k) {
                      if (k % 3 == 0)
                        return nearly_singular(problem, 6 * precision(problem.type()).eps(), random);
                      return k % 3 == 1 ? dense(problem, random) : with_zero_column(problem, random);
                    }),
           random);
  });
}

// Scaling the rows by powers of two changes no bit of an elimination that pivots by columns, but changes
// every pivot of LU's.
TEST_CASE(
    "common systems are not solved again by LU, even with columns as badly scaled as those of kinetics") {
  for_each_kernel(huard_kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Batch batch;
    for (const Index reach : {0, 18}) {
      System system =
          system_of(problem, "common", random.matrix(problem.type(), problem.n(), problem.n()), random);
      for (Index j = 0; j < problem.n(); ++j)
        system.a.scale_column(j, power_of_two(random.between(0, reach)));
      batch.push_back(system);
      for (Index i = 0; i < problem.n(); ++i) {
        const double scale = power_of_two(random.between(0, 12));
        system.a.scale_row(i, scale);
        system.b.scale_row(i, scale);
      }
      batch.push_back(system);
    }
    const std::vector<Answer> answers = launch(kernel, batch, {});
    require(same_bits(answers[0], answers[1]), "a uniform matrix is solved by LU");
    require(same_bits(answers[2], answers[3]), "a matrix with scaled columns is solved by LU");
  });
}

TEST_CASE("gesv and getrf meet the ratio at every order to 130 (GPU only)" * doctest::test_suite("large") *
          doctest::skip(!on_gpu())) {
  const Recipes recipes = recipes_of(
      {slow() ? "gesv f32,f64,c64,c128 n=22..130" : "gesv f32,f64 n=22..130", "getrf f64 n=65..130"});
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    verify(kernel,
           batch_of(lapack_kinds + 6,
                    [&](Index k) {
                      return k < lapack_kinds ? lapack_kind(problem, k, random)
                                              : system_of(problem, "triangle",
                                                          ill_conditioned_triangle(problem, random), random);
                    }),
           random);
  });
}

}  // namespace
}  // namespace shoal::test
