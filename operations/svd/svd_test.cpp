#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "catalogue.hpp"
#include "emit/header.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "svd/svd.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

bool inverts(const Problem& problem) { return &problem.operation() == &generator::svd::pinv; }

Matrix of_spectrum(const Problem& problem, lapack::Spectrum spectrum, double condition, Random& random) {
  const auto [narrow, tall] = std::minmax({problem.n(), problem[field::m]});
  const Matrix a =
      lapack::latms(problem.type(), narrow,
                    {.condition = condition, .spectrum = spectrum, .extra_rows = tall - narrow}, random);
  return applied(problem[field::m] < problem.n() ? Op::transpose : Op::none, a);
}

TEST_CASE("the SVD meets its ratios on LAPACK's kinds of spectrum, to the ends of the range") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    const std::vector scales{format.huge() / 4, power_of_two(format.normal_exponent + 20),
                             power_of_two(format.subnormal_exponent + 8)};
    Batch batch;
    for (const auto spectrum :
         {lapack::Spectrum::one_large, lapack::Spectrum::one_small, lapack::Spectrum::geometric}) {
      for (const double condition : {1.0, 1000.0, 1 / format.eps()}) {
        const double scale = random.coin() ? 1 : random.pick(scales);
        batch.push_back(
            with_any_b(problem, "latms", of_spectrum(problem, spectrum, condition, random) * scale, random));
      }
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("low rank, near ties and grading leave the vectors orthonormal") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    Batch batch;
    const auto add = [&](std::string_view kind, const std::function<Value(Index, Index)>& entry) {
      Matrix a(problem[field::m], problem.n());
      for (Index e = 0; e < std::ssize(a.values()); ++e) a.values()[e] = entry(e % a.rows(), e / a.rows());
      batch.push_back(with_any_b(problem, kind, a, random));
    };
    const auto unit = [&] { return random.unit(problem.type()); };
    add("zeros", [](Index, Index) { return 0.0; });
    add("rank one", [](Index i, Index j) { return static_cast<double>((1 + i % 3) * (1 + j % 2)); });
    add("small integers", [&](Index, Index) { return unit() * static_cast<double>(random.below(2)); });
    add("zero rows", [&](Index i, Index) { return i % 2 == 0 ? 0.0 : unit() * random.real(); });
    add("graded columns", [&](Index, Index j) { return unit() * power_of_two(-5 * j); });
    add("graded rows", [&](Index i, Index) { return unit() * random.real() * power_of_two(-5 * i); });
    for (const Index exponent : {-format.digits / 2 - 3, -format.digits + 1}) {
      add("near the identity",
          [&](Index i, Index j) { return i == j ? 1.0 : unit() * power_of_two(exponent); });
      add("Lauchli's", [&](Index i, Index j) {
        return i == 0 ? 1 : i == j + 1 ? power_of_two(exponent) : 0;
      });
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("each system of a pseudo-inverse has its own cutoff") {
  for_each_kernel(kernels(inverts), [](const Kernel& kernel, Random& random) {
    const Batch batch = batch_of(4, [&](Index k) {
      const Matrix a = of_spectrum(kernel.problem, lapack::Spectrum::one_small, 1024, random);
      System system =
          with_any_b(kernel.problem, "one small value", a * power_of_two(k < 2 ? 40 : -40), random);
      system.given["cutoff"] = Matrix(1, 1, power_of_two(k % 2 == 0 ? -5 : -15));
      return system;
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE(
    "a multiple of a rotation has equal values, and the pseudo-inverse of rank one is a multiple of A'") {
  const Buffer<double> a(engine(), std::vector<double>{2, 2, -1, -1, 2, 2, 2, -1, 2});
  Buffer<double> s(engine(), 3);
  Buffer<double> u(engine(), 9);
  Buffer<double> v(engine(), 9);
  engine()
      .plan(Gesvd{.n = 3, .vectors = SingularVectors::thin})
      .run({.batch = 1, .a = a.data(), .v = v.data(), .s = s.data(), .u = u.data()});
  CHECK(s.to_vector() == std::vector<double>{3, 3, 3});

  const std::vector<float> entries{1, 2, 2, 2, 4, 4};
  const Buffer<float> low(engine(), entries);
  Buffer<float> x(engine(), 6);
  engine()
      .plan(Pinv{.type = Type::f32, .m = 3, .n = 2, .x = Layout::row_major()})
      .run({.batch = 1, .a = low.data(), .x = x.data()});
  for (std::size_t e = 0; e < 6; ++e)
    CHECK(x.to_vector()[e] == doctest::Approx(entries[e] / 45).epsilon(1e-7));
}

TEST_CASE("the SVD refuses what it cannot answer") {
  check_refused({"m is 200 and n is 129", "128"}, [] { return engine().plan(Gesvd{.m = 200, .n = 129}); });
  check_refused({"is empty"}, [] {
    return generator::emit_header(Problem(generator::svd::gesvd, Type::f64, 3).with(field::m, 0), {});
  });
  check_refused({"real square"}, [] { return engine().plan(Polar{.m = 4, .n = 3, .rotation = true}); });
  check_refused({"real square"},
                [] { return engine().plan(Polar{.type = Type::c64, .n = 3, .rotation = true}); });
  check_refused({"no matrix to make its u"},
                [] { return engine().plan(Gesvd{.m = 3, .vectors = SingularVectors::full}); });
}

TEST_CASE("the largest sizes are right" * doctest::test_suite("large")) {
  for_each_kernel(large_kernels(), verify_samples);
}

}  // namespace
}  // namespace shoal::test
