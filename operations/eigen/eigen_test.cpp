#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "catalogue.hpp"
#include "depth.hpp"
#include "eigen/eigen.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "spectral.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

System hermitian(const Problem& problem, std::string_view kind, Matrix a, Random& random) {
  for (Index j = 0; j < a.rows(); ++j) {
    for (Index i = 0; i <= j; ++i) a(i, j) = i == j ? a(j, j).real() : std::conj(a(j, i));
  }
  return with_any_b(problem, kind, a, random);
}

// From its lower triangle.
System made_of(const Problem& problem, std::string_view kind, const std::function<Value(Index, Index)>& entry,
               Random& random) {
  Matrix a(problem.n(), problem.n());
  for (Index j = 0; j < a.rows(); ++j) {
    for (Index i = j; i < a.rows(); ++i) a(i, j) = entry(i, j);
  }
  return hermitian(problem, kind, a, random);
}

void verify_spectra(const Kernel& kernel, Random& random) {
  const Problem& problem = kernel.problem;
  const Precision format = precision(problem.type());
  Batch batch;
  for (const auto spectrum :
       {lapack::Spectrum::one_large, lapack::Spectrum::one_small, lapack::Spectrum::geometric}) {
    const Matrix a = lapack::latms(
        problem.type(), problem.n(),
        {.condition = 1 / format.eps(), .spectrum = spectrum, .positive_definite = true}, random);
    for (const double scale : {1.0, -format.huge(), power_of_two(format.normal_exponent),
                               power_of_two(format.subnormal_exponent + 8)})
      batch.push_back(hermitian(problem, "latms", a * scale, random));
  }
  verify_each(kernel, batch, random);
}

TEST_CASE("syev meets its ratios on LAPACK's kinds of spectrum, to the ends of the range") {
  for_each_kernel(kernels(), verify_spectra);
}

TEST_CASE("so it does at every order (GPU only)" * doctest::test_suite("large") * doctest::skip(!on_gpu())) {
  for_each_kernel(recipes_of(reference_of(family()).samples().ranges), verify_spectra);
}

TEST_CASE("small matrices that defeat closed forms are right, alone or repeated down a diagonal") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const bool single = is_single(problem.type());
    const auto by_rows = Matrix::by_rows;
    const double e = power_of_two(-30);
    const double t = power_of_two(-75);
    const Matrix plain = by_rows({{5, 2}, {2, 2}});
    Batch batch;
    for (const Matrix& block :
         {by_rows({{7, 0, 0}, {0, 0, 0}, {0, 0, 7}}), by_rows({{3, 1, 1}, {1, 3, 1}, {1, 1, 3}}),
          by_rows({{2, e}, {e, 2}}), by_rows({{3 + e, 1, 1}, {1, 3, 1}, {1, 1, 3}}),
          by_rows({{2, t}, {t, 2}}), by_rows({{0, 3, 0}, {3, 0, 4}, {0, 4, 0}}),
          plain * power_of_two(single ? 70 : 600), plain * power_of_two(single ? -80 : -600),
          plain * power_of_two(single ? 124 : 1020)})
      batch.push_back(hermitian(problem, "repeated", repeated(block, problem.n(), problem.n()), random));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("each of 2^21 + 1 different matrices gets its own values (GPU only)" *
          doctest::test_suite("large") * doctest::skip(!on_gpu())) {
  for (const Algorithm algorithm : {Algorithm::automatic, Algorithm::block}) {
    const Pairs pairs;
    Buffer<double> w(engine(), 2 * Pairs::count);
    Buffer<double> v(engine(), 4 * Pairs::count);
    engine()
        .plan(Syev{.n = 2, .vectors = true, .algorithm = algorithm})
        .run({.batch = Pairs::count, .a = pairs.a.data(), .w = w.data(), .v = v.data()});
    CHECK(Pairs::faults(w, v, v, false) == 0);
  }
}

TEST_CASE("ties, near ties, zeros and grading leave the vectors orthonormal") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    const Index n = problem.n();
    Batch batch;
    const auto add = [&](std::string_view kind, const std::function<Value(Index, Index)>& entry) {
      batch.push_back(made_of(problem, kind, entry, random));
    };
    const auto unit = [&] { return random.unit(problem.type()); };
    add("zeros", [](Index, Index) { return 0.0; });
    add("ones", [](Index, Index) { return 1.0; });
    add("small integers", [&](Index, Index) { return unit() * static_cast<double>(random.below(2)); });
    add("no diagonal", [&](Index i, Index j) { return i == j + 1 ? unit() : 0.0; });
    add("Wilkinson's", [&](Index i, Index j) {
      return i == j ? std::abs(2.0 * i + 1 - n) / 2 : i == j + 1 ? 1 : 0;
    });
    add("graded down", [&](Index i, Index j) { return unit() * power_of_two(-3 * (i + j)); });
    add("graded up", [&](Index i, Index j) { return unit() * power_of_two(3 * (i + j - 2 * n)); });
    for (const Index exponent : {-format.digits / 2, -format.digits, format.normal_exponent / 2 - 12}) {
      add("near the identity",
          [&](Index i, Index j) { return i == j ? 2.0 : unit() * power_of_two(exponent); });
      add("nearly split",
          [&](Index i, Index j) { return unit() * (i / 2 == j / 2 ? 1 : power_of_two(exponent)); });
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("the values of a diagonal matrix are exact, even a subnormal one") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index n = problem.n();
    Matrix values(n, 1);
    for (Index i = 0; i < n; ++i)
      values(i, 0) = i == 0 ? power_of_two(-135) : 0.375 * static_cast<double>(i - i % 2 + 1);
    const std::vector<Index> order = random.permutation(n);
    System system = made_of(
        problem, "diagonal", [&](Index i, Index j) { return i == j ? values(order[i], 0) : 0.0; }, random);
    system.exact["w"] = values;
    verify_each(kernel, {system}, random);
  });
}

TEST_CASE("a gap of 2^-30 is resolved, and a Hermitian matrix is not taken for a symmetric one") {
  const double e = power_of_two(-30);
  Buffer<double> w(engine(), 2);
  Buffer<double> a(engine(), std::vector{2.0, e, e, 2.0});
  engine().plan(Syev{.n = 2, .vectors = true}).run({.batch = 1, .a = a.data(), .w = w.data(), .v = a.data()});
  CHECK(w.to_vector() == std::vector{2 - e, 2 + e});
  for (const double entry : a.to_vector())
    CHECK(std::abs(entry) == doctest::Approx(std::sqrt(0.5)).epsilon(1e-15));

  const Buffer<Value> h(engine(), std::vector<Value>{2, {0, -1}, {0, 1}, 2});
  engine().plan(Syev{.type = Type::c128, .n = 2}).run({.batch = 1, .a = h.data(), .w = w.data()});
  CHECK(w.to_vector()[0] == doctest::Approx(1).epsilon(1e-15));
  CHECK(w.to_vector()[1] == doctest::Approx(3).epsilon(1e-15));
}

TEST_CASE("syev refuses an order past its limit, and a v that it would not write") {
  check_refused({"n is 129", "128"}, [] { return engine().plan(Syev{.n = 129}); });
  check_refused({"v has a layout"}, [] { return engine().plan(Syev{.n = 2, .v = Layout::row_major()}); });
  double number = 0;
  check_refused({"v is given"}, [&] { engine().plan(Syev{}).run({.v = &number}); });
}

TEST_CASE("the largest orders are right" * doctest::test_suite("large")) {
  for_each_kernel(large_kernels(), verify_samples);
}

}  // namespace
}  // namespace shoal::test
