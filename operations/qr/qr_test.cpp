#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "all.hpp"
#include "catalogue.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

bool solves(const Problem& problem) { return problem.has(field::b); }
bool writes_factors(const Problem& problem) { return signature_of(problem).find("tau") != nullptr; }
bool is_explicit(const Problem& problem) { return signature_of(problem).find("r") != nullptr; }
bool writes_r(const Problem& problem) { return writes_factors(problem) || is_explicit(problem); }
std::string_view holder_of_r(const Problem& problem) { return is_explicit(problem) ? "r" : "a"; }
Index diagonal_size(const Problem& problem) { return std::min(problem[field::m], problem.n()); }

void expect_own_r(const Problem& problem, System& system) {
  system.exact[holder_of_r(problem)] =
      is_explicit(problem) ? leading(system.a, diagonal_size(problem), problem.n()) : system.a;
}

// Its condition is 2, and no entry stands out.
System general(const Problem& problem, Random& random) {
  const lapack::Shape shape{.extra_rows = problem[field::m] - problem.n()};
  return with_any_b(problem, "general", lapack::latms(problem.type(), problem.n(), shape, random), random);
}

Matrix real_upper_triangle(const Problem& problem, Random& random) {
  Matrix a =
      only(Portion::of(Triangle::upper), random.matrix(problem.type(), problem[field::m], problem.n()));
  for (Index j = 0; j < diagonal_size(problem); ++j) a(j, j) = (random.coin() ? 2.0 : -2.0) * problem.n();
  return a;
}

TEST_CASE("QR meets its ratios on LAPACK's kinds of matrix") {
  for_each_kernel(kernels(), verify_lapack_kinds);
}

TEST_CASE("LAPACK's ungqr makes of the reflectors a unitary Q with Q' A = R") {
  for_each_kernel(kernels(writes_factors), [](const Kernel& kernel, Random& random) {
    const Type type = kernel.problem.type();
    const System system = lapack_kind(kernel.problem, random.pick({3, 7, 8}), random);
    const Answer answer = launch(kernel, {system}, {}).front();
    const Index m = system.a.rows();
    const Matrix q = lapack::ungqr(answer["a"], answer["tau"]);
    const Matrix adjoint = applied(Op::adjoint, q);
    const Matrix r = only(Portion::of(Triangle::upper), answer["a"]);
    require(product_ratio(type, r, adjoint, system.a, m * norm(system.a)) < ratio_limit, "Q' A is not R");
    require(product_ratio(type, Matrix::diagonal(m, 1), adjoint, q, m) < ratio_limit, "Q is not unitary");
  });
}

TEST_CASE("the residual is orthogonal to A, and the last rows have its norm, at any scale of A and of b") {
  for_each_kernel(kernels(solves), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const double large = power_of_two(precision(problem.type()).safe_exponent);
    Batch batch;
    for (const auto& [of_a, of_b] : {std::pair{1.0, 1.0},
                                     {large, large},
                                     {1 / large, 1 / large},
                                     {large, 1.0},
                                     {1 / large, 1.0},
                                     {1.0, large},
                                     {1.0, 0.0}}) {
      System& system = batch.emplace_back(general(problem, random));
      system.a = rounded(problem.type(), system.a * of_a);
      system.b = rounded(problem.type(), system.b * of_b);
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a triangle with a real diagonal is its own R, and a zero on that diagonal is gels's info") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(problem.n() > 1 ? 3 : 1, [&](Index k) {
      Matrix a = real_upper_triangle(problem, random);
      const Index zero = random.below(diagonal_size(problem));
      if (k > 0) a(zero, zero) = 0;
      System system = system_of(problem, "real diagonal", a, random);
      expect_own_r(problem, system);
      if (k > 0 && solves(problem)) system.info = static_cast<std::int32_t>(zero + 1);
      return system;
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a matrix of zeros gives info 0, x = 0 and the residual of b") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    Batch batch = batch_of(3, [&](Index) { return general(kernel.problem, random); });
    batch[1].a = Matrix(kernel.problem[field::m], kernel.problem.n());
    expect_own_r(kernel.problem, batch[1]);
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("R's diagonal has the sign opposite to the entry that it replaces, and is negative over a zero") {
  const auto wanted = [](const Problem& problem) { return writes_r(problem) && problem[field::m] > 1; };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    for (const double corner : {3.0, -3.0, 0.0}) {
      Matrix a = general(problem, random).a;
      a.scale_column(0, 0.0);
      a(0, 0) = corner;
      a(random.between(1, problem[field::m] - 1), 0) = corner == 0 ? 5 : 4;
      const Value found = verify_each(kernel, {system_of(problem, "first column of norm 5", a, random)},
                                      random)[0][holder_of_r(problem)](0, 0);
      require(std::abs(found - (corner < 0 ? 5.0 : -5.0)) < 1e-5,
              "R(0, 0) is " + to_text(found) + " over " + to_text(corner));
    }
  });
}

TEST_CASE("a column that depends on those before it is gels's info, at any scale of the columns") {
  const auto wanted = [](const Problem& problem) { return solves(problem) && problem.n() > 1; };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Batch batch = batch_of(8, [&](Index kind) {
      System system = general(problem, random);
      if (kind == 7) return system;
      const Index k = random.between(1, problem.n() - 1);
      const Index j = random.below(k);
      const Matrix weights = random.matrix(problem.type(), k, 1);
      Matrix& a = system.a;
      for (Index i = 0; i < problem[field::m]; ++i) {
        if (kind == 0) a(i, j) = 1;
        a(i, k) = (kind == 1 ? 3.0 : kind > 3 ? 0.0 : 1.0) * a(i, j);
        for (Index e = 0; kind > 3 && e < k; ++e) a(i, k) += weights(e, 0) * a(i, e);
      }
      a = rounded(problem.type(), a);
      for (Index e = 0; kind % 3 == 2 && e < problem.n(); ++e)
        a.scale_column(e, power_of_two(random.between(-30, 30)));
      return std::move(system).with_info(k + 1);
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a column that is the small difference of two others depends on them") {
  const auto wanted = [](const Problem& problem) { return solves(problem) && problem.n() > 2; };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    System system = general(problem, random);
    for (Index i = 0; i < problem[field::m]; ++i) system.a(i, 1) = system.a(i, 0) + system.a(i, 1) / 64.0;
    system.a = rounded(problem.type(), system.a);
    for (Index i = 0; i < problem[field::m]; ++i) system.a(i, 2) = system.a(i, 1) - system.a(i, 0);
    system.a = rounded(problem.type(), system.a);
    verify_each(kernel, {std::move(system).with_info(3)}, random);
  });
}

TEST_CASE("least squares is right among the subnormal numbers, and where a column's norm overflows") {
  for_each_kernel(kernels(solves), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    // Small whole numbers keep every digit at either end.
    Matrix a(problem[field::m], problem.n());
    for (Index i = 0; i < problem[field::m]; ++i) {
      a(i, i % problem.n()) = 3.0 * random.unit(problem.type());
      if (problem.n() > 1) a(i, (i + 1) % problem.n()) = i % 2 == 0 ? 1 : 0;
    }
    const Matrix x(problem.n(), problem[field::nrhs], 0.75);
    for (const int exponent : {format.subnormal_exponent + 4, -format.normal_exponent}) {
      const System system = exact_system("at an end of the range", a * power_of_two(exponent), x);
      const Answer answer = launch(kernel, {system}, {}).front();
      require(answer.info == 0, "it fails");
      const Matrix solution = leading(answer["x"], problem.n(), problem[field::nrhs]);
      for (const Value found : solution.values())
        require(std::abs(found - 0.75) < 100 * format.eps(), "x has " + to_text(found));
    }
  });
}

TEST_CASE("R is right where the steps to it would overflow") {
  for_each_kernel(kernels(writes_r), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Matrix a = general(problem, random).a;
    if (problem.n() > 1 && problem[field::m] > 2) {
      a.scale_column(0, 0.0);
      a(0, 0) = a(1, 0) = a(2, 0) = 0.5;
    }
    System system = system_of(problem, "norm at the top of the range",
                              a * (1.5 * precision(problem.type()).huge()), random);
    system.b = Matrix(problem[field::m], problem[field::nrhs]);
    verify_each(kernel, {system}, random);
  });
}

// No one scale keeps the squares of all of these in range.
TEST_CASE("columns or rows of very different scales neither overflow nor vanish") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index exponent = precision(problem.type()).safe_exponent * 3 / 4;
    Batch batch = batch_of(
        3, [&](Index) { return system_of(problem, "graded columns", general(problem, random).a, random); });
    for (Index j = 0; j < problem.n(); ++j) {
      batch[0].a.scale_column(j, power_of_two(j % 2 == 0 ? exponent : -exponent));
      batch[1].a.scale_column(j, power_of_two(random.between(-exponent, exponent)));
    }
    Matrix a = real_upper_triangle(problem, random);
    for (Index j = 0; j < problem.n(); ++j) {
      for (Index i = j + 1; i < problem[field::m]; ++i) a(i, j) = random.real() * power_of_two(-exponent);
    }
    batch[2] = system_of(problem, "tiny below the diagonal", a, random);
    verify_each(kernel, batch, random);
  });
}

// A refused call touches nothing, so addresses on the host serve on any device.
TEST_CASE("tau must be given, writable and of the matrix's type, and only where factors are kept") {
  std::array<std::complex<float>, 2> a;
  const std::complex<float> constant;
  float real = 0;
  const Plan plan = engine().plan(Geqrf{.type = Type::c64, .m = 2, .n = 1});
  const auto run = [&](Operand tau) { plan.run({.batch = 1, .a = a.data(), .tau = tau}); };
  check_refused({"tau is null"}, [&] { run({}); });
  check_refused({"tau points to f32", "c64"}, [&] { run(&real); });
  check_refused({"tau points to const"}, [&] { run(&constant); });
  check_refused({"tau is a itself"}, [&] { run(a.data()); });
  check_refused({"tau is given"}, [&] { engine().plan(Gels{.type = Type::f32}).run({.tau = &real}); });
}

TEST_CASE("qr's mode gives the shapes of Q and R, and the first with the shape of A may replace it") {
  const auto shapes = [](const Qr& descriptor) {
    std::string text;
    for (const generator::Shape& shape : signature_of(generator::make_problem(descriptor)).operands) {
      if (shape.written)
        text += fmt::format("{} {}x{}{}; ", shape.name, shape.rows, shape.columns,
                            shape.may_be.empty() ? "" : " or a");
    }
    return text;
  };
  CHECK(shapes({.n = 3}) == "q 3x3 or a; r 3x3; ");
  CHECK(shapes({.m = 5, .n = 3}) == "q 5x3 or a; r 3x3; ");
  CHECK(shapes({.m = 5, .n = 3, .mode = QrMode::full}) == "q 5x5; r 5x3 or a; ");
  CHECK(shapes({.m = 5, .n = 3, .mode = QrMode::r}) == "r 3x3; ");
  CHECK(shapes({.m = 2, .n = 3}) == "q 2x2; r 2x3 or a; ");
  CHECK(shapes({.m = 0, .n = 3}) == "q 0x0; r 0x3 or a; ");
  check_refused({"n is 0", "no matrix"}, [&] { shapes({.m = 2, .n = 0, .mode = QrMode::full}); });
  check_refused({"no q"}, [&] { shapes({.n = 2, .mode = QrMode::r, .q = Layout::row_major()}); });
}

TEST_CASE("the largest sizes are right at either end of the range" * doctest::test_suite("large")) {
  for_each_kernel(large_kernels(), verify_extreme_kind);
}

}  // namespace
}  // namespace shoal::test
