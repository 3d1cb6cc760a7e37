#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "catalogue.hpp"
#include "depth.hpp"
#include "emit/header.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "spectral.hpp"
#include "svd/svd.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

bool has_cutoff(const Problem& problem) { return signature_of(problem).find("cutoff") != nullptr; }
bool solves(const Problem& problem) { return &problem.operation() == &generator::svd::gelss; }
bool is_polar_of_order_3(const Problem& problem) {
  return &problem.operation() == &generator::svd::polar && problem.n() == 3 && problem[field::m] == 3;
}

Matrix of_spectrum(const Problem& problem, lapack::Spectrum spectrum, double condition, Random& random) {
  const auto [narrow, tall] = std::minmax({problem.n(), problem[field::m]});
  const Matrix a =
      lapack::latms(problem.type(), narrow,
                    {.condition = condition, .spectrum = spectrum, .extra_rows = tall - narrow}, random);
  return applied(problem[field::m] < problem.n() ? Op::transpose : Op::none, a);
}

void verify_spectra(const Kernel& kernel, Random& random) {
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
}

TEST_CASE("the SVD meets its ratios on LAPACK's kinds of spectrum, to the ends of the range") {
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
    const Matrix sheared = by_rows({{3, 0}, {4, 5}});
    Batch batch;
    for (const Matrix& block :
         {by_rows({{3, -4}, {4, 3}}), by_rows({{3, 4}, {4, -3}}),
          by_rows({{2, -1, 2}, {2, 2, -1}, {-1, 2, 2}}), by_rows({{1, e}, {0, 1}}),
          by_rows({{1, 1}, {1, -1}, {power_of_two(-52), 0}}), by_rows({{1, 1}, {e, 0}, {0, e}}),
          by_rows({{1, 2}, {2, 4}, {2, 4}}), by_rows({{0, 0, 0}, {3, 4, 0}, {0, 0, 2}}),
          by_rows({{2, t}, {3 * t, 2}}), sheared * power_of_two(single ? 70 : 600),
          sheared * power_of_two(single ? -80 : -600), sheared * power_of_two(single ? 124 : 1020)})
      batch.push_back(
          with_any_b(problem, "repeated", repeated(block, problem[field::m], problem.n()), random));
    verify_each(kernel, batch, random);
  });
}

// Most of these lie near the limits of what svd/quaternion.cuh answers.
TEST_CASE("a polar factor of order 3 is right near ties, near reflections and near low rank") {
  for_each_kernel(kernels(is_polar_of_order_3), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const auto small = [&] { return power_of_two(-random.between(0, random.pick({12, 60}))); };
    const auto orthogonal = [&] {
      Matrix q = Matrix::diagonal(3, 1);
      if (random.below(4) != 0) q = of_spectrum(problem, lapack::Spectrum::geometric, 1, random);
      for (Index j = 0; j < 3; ++j) q.scale_column(j, random.coin() ? 1.0 : -1.0);
      return q;
    };
    const Batch batch = batch_of(2000, [&](Index) {
      Matrix left = orthogonal();
      const double second = random.coin() ? small() : 1 - small();
      left.scale_column(1, second);
      left.scale_column(2, second * (random.coin() ? small() : 1 - small()));
      return with_any_b(problem, "chosen values", left * orthogonal(), random);
    });
    verify(kernel, with_shared_operands(problem, batch), random);
  });
}

TEST_CASE("each right-hand side has its own scale, and one that is not finite spoils no other") {
  for_each_kernel(kernels(solves), [](const Kernel& kernel, Random& random) {
    const Precision format = precision(kernel.problem.type());
    const Batch batch = batch_of(4, [&](Index k) {
      System system = reference_of(family()).regular(kernel.problem, random);
      if (k == 0) system.b(0, 0) = HUGE_VAL;
      if (k == 1) system.a.scale_column(0, 0.0);
      const double scale = k == 3 ? format.huge() / 32 : power_of_two(format.normal_exponent + 30);
      if (k >= 2) system.a = system.a * scale;
      if (k >= 1) system.b.scale_column(0, scale);
      system.a = rounded(kernel.problem.type(), system.a);
      system.b = rounded(kernel.problem.type(), system.b);
      return system;
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a wide or a dependent system gets the shortest solution, with or without its rank and residual") {
  const Buffer<double> wide(engine(), std::vector<double>{3, 4});
  const Buffer<double> low(engine(), std::vector<double>{1, 2, 2, 2, 4, 4});
  const Buffer<double> b(engine(), std::vector<double>{25, 9, 0, 0});
  Buffer<double> x(engine(), 4);
  Buffer<double> residual(engine(), 1);
  Buffer<std::int32_t> rank(engine(), 1);
  engine().plan(Gelss{.m = 1, .n = 2}).run({.batch = 1, .a = wide.data(), .b = b.data(), .x = x.data()});
  engine()
      .plan(Gelss{.m = 3, .n = 2})
      .run({.batch = 1,
            .a = low.data(),
            .b = b.data() + 1,
            .x = x.data() + 2,
            .rank = rank.data(),
            .residuals = residual.data()});
  const std::vector expected{3.0, 4.0, 0.2, 0.4};
  for (std::size_t i = 0; i < 4; ++i) CHECK(x.to_vector()[i] == doctest::Approx(expected[i]).epsilon(1e-15));
  CHECK(rank.to_vector()[0] == 1);
  CHECK(residual.to_vector()[0] == doctest::Approx(std::sqrt(72)).epsilon(1e-15));
}

TEST_CASE("each of 2^21 + 1 different matrices gets its own values (GPU only)" *
          doctest::test_suite("large") * doctest::skip(!on_gpu())) {
  for (const Algorithm algorithm : {Algorithm::automatic, Algorithm::block}) {
    const Pairs pairs;
    Buffer<double> s(engine(), 2 * Pairs::count);
    Buffer<double> u(engine(), 4 * Pairs::count);
    Buffer<double> v(engine(), 4 * Pairs::count);
    engine()
        .plan(Gesvd{.n = 2, .vectors = SingularVectors::thin, .algorithm = algorithm})
        .run({.batch = Pairs::count, .a = pairs.a.data(), .v = v.data(), .s = s.data(), .u = u.data()});
    CHECK(Pairs::faults(s, u, v, true) == 0);
  }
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

TEST_CASE("each system has its own cutoff") {
  for_each_kernel(kernels(has_cutoff), [](const Kernel& kernel, Random& random) {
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
  check_refused({"no matrix to make its x"}, [] { return engine().plan(Gelss{.m = 0, .n = 3}); });
  check_refused({"m is 200", "too large for algorithm=registers"},
                [] { return engine().plan(Gesvd{.m = 200, .n = 2, .algorithm = Algorithm::registers}); });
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
