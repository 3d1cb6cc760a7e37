#include <doctest/doctest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "catalogue.hpp"
#include "errors.hpp"
#include "header_call.hpp"
#include "lapack.hpp"
#include "problem/text.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

bool can_fail(const Problem& problem) { return signature_of(problem).info; }

Matrix times_adjoint(const Matrix& l) { return l * applied(Op::adjoint, l); }

TEST_CASE("Cholesky meets its ratios on LAPACK's kinds of matrix, from one triangle alone") {
  for_each_kernel(kernels(), verify_lapack_kinds);
}

TEST_CASE(
    "info names the first leading minor that is zero or negative, and the block before it is factored") {
  for_each_kernel(kernels(can_fail), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index last = problem.n() - 1;
    Batch batch;
    for (const Index j : {Index{0}, random.between(0, last), random.between(0, last), last}) {
      // Every pivot is exactly 1 until the diagonal is lowered.
      Matrix a = times_adjoint(shallow_triangle(problem, 2, random));
      a(j, j) -= random.pick({1.0, 1.5, 9.0});
      if (j < last && random.coin()) a(last, last) = -1;
      batch.push_back(system_of(problem, "not positive definite", a, random));
      batch.back().info = static_cast<std::int32_t>(j + 1);
    }
    batch.insert(batch.begin() + 2, dense(problem, random));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("an infinite pivot gives its unknown zero, as in LAPACK") {
  const auto solves = [](const Problem& problem) { return can_fail(problem) && problem.has(field::b); };
  for_each_kernel(kernels(solves), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    System system = system_of(problem, "infinite pivot", Matrix::diagonal(problem.n(), 1.0), random);
    const Index last = problem.n() - 1;
    system.a(last, last) = std::numeric_limits<double>::infinity();
    const Answer answer = launch(kernel, {system}, {}).front();
    require(answer.info == 0 && answer["x"](last, 0) == 0.0,
            "its unknown is " + to_text(answer["x"](last, 0)));
  });
}

// The reciprocal of such a pivot overflows, though that of its root does not.
TEST_CASE("Cholesky solves a system whose entries are subnormal") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Precision format = precision(problem.type());
    const Batch batch = batch_of(2, [&](Index k) {
      const Index exponent = k == 0 ? format.subnormal_exponent / 2 : format.normal_exponent / 2 - 2;
      const Matrix a = times_adjoint(shallow_triangle(problem, 1, random) * power_of_two(exponent));
      return rounded_system(problem, "subnormal", a,
                            random.integers(problem.type(), problem.n(), problem[field::nrhs]));
    });
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("each method writes zeros in the other triangle if it is asked to") {
  check_refused({"add keep_factors"}, [] { generator::parse_problem("posv f64 n=3 zeros"); });
  for_each_kernel(recipes_of({"potrf c64 n=6 zeros triangle=upper algorithm=registers",
                              "potrf f64 n=11 zeros algorithm=left-looking",
                              "posv f32 n=11 keep_factors zeros a=row-major algorithm=block"}),
                  [](const Kernel& kernel, Random& random) {
                    verify(kernel, sample_batch(kernel.problem, 5, random), random);
                  });
}

TEST_CASE("potrs takes LAPACK's factor") {
  for_each_kernel(kernels(std::not_fn(can_fail)), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    System system = lapack_kind(problem, 7, random);
    system.given["a"] = lapack::potrf(problem.type(), problem[field::triangle], system.a);
    verify_each(kernel, {system}, random);
  });
}

TEST_CASE("a pivot fails at 6 eps of what it was made from and passes at 12, at any place and any scale") {
  const auto wanted = [](const Problem& problem) { return can_fail(problem) && problem.n() > 1; };
  for_each_kernel(kernels(wanted), [](const Kernel& kernel, Random& random) {
    const double eps = precision(kernel.problem.type()).eps();
    Batch batch;
    for (const double gap : {6, 12, 6, 6, 12})
      batch.push_back(nearly_singular(kernel.problem, gap * eps, random));
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("a definite matrix is not reported for the scales of its rows and columns") {
  for_each_kernel(kernels(can_fail), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    const Index reach = precision(problem.type()).safe_exponent / 5;
    Matrix a =
        lapack::latms(problem.type(), problem.n(), {.condition = 100, .positive_definite = true}, random);
    for (Index i = 0; i < problem.n(); ++i) {
      const double scale = power_of_two(random.between(-reach, reach));
      a.scale_row(i, scale);
      a.scale_column(i, scale);
    }
    require(launch(kernel, {with_any_b(problem, "scaled", a, random)}, {}).front().info == 0, "it fails");
  });
}

TEST_CASE("a solve for no right-hand sides that keeps its factors makes them") {
  Buffer<double> a(engine(), std::vector<double>{4, 2, 2, 10});
  engine().plan(Posv{.n = 2, .nrhs = 0, .keep_factors = true}).run({.batch = 1, .a = a.data()});
  CHECK(a.to_vector() == std::vector<double>{2, 1, 2, 3});
}

TEST_CASE("Cholesky takes no pivots, and potrs no info") {
  std::int32_t integer = 0;
  check_refused({"pivots is given"}, [&] { engine().plan(Potrf{}).run({.pivots = &integer}); });
  check_refused({"info is given"}, [&] { engine().plan(Potrs{}).run({.info = &integer}); });
}

TEST_CASE("a header's Cholesky solve takes a leading dimension") {
  for_each_kernel({calling_header(generator::parse_problem("posv f64 n=20 b=column-major:21"))},
                  verify_samples);
}

TEST_CASE("the largest orders are right at either end of the range" * doctest::test_suite("large")) {
  for_each_kernel(large_kernels(), verify_extreme_kind);
}

}  // namespace
}  // namespace shoal::test
