#include "all.hpp"
#include "matrices.hpp"
#include "reference.hpp"
#include "rig.hpp"

namespace shoal::test {
namespace {

using reference::Matrix;

std::vector<Matrix> drawn(Type type, int rows, int columns) {
  reference::Random random("qr" + std::to_string(columns));
  return {random.matrix(type, rows, columns), random.matrix(type, rows, columns),
          random.matrix(type, rows, columns)};
}

TEST_CASE_FIXTURE(Rig, "geqrfBatched writes each tau behind its own pointer") {
  const std::vector<Matrix> given = drawn(Type::c64, 3, 4);
  const Matrices a(engine, Type::c64, given, 1);
  const Matrices tau(engine, Type::c64, drawn(Type::c64, 3, 1), 2);
  int info = 99;
  REQUIRE(shoalCgeqrfBatched(handle, 3, 4, a.pointers<float2>(), a.ld, tau.pointers<float2>(), &info, 3) ==
          0);
  CHECK(info == 0);
  const generator::Problem problem = generator::make_problem(Geqrf{.type = Type::c64, .m = 3, .n = 4});
  for (std::size_t k = 0; k < given.size(); ++k) {
    CHECK(reference::judge(problem, {.kind = "dense", .a = given[k]},
                           {{"a", a.now().at(k)}, {"tau", tau.now().at(k)}})
              .fault() == "");
  }
}

TEST_CASE_FIXTURE(Rig,
                  "gelsBatched leaves R in A, and NaN for a system that fails, with or without devInfo") {
  // In the registers of a team, and in a block.
  for (const auto& [m, n] : {std::pair{5, 3}, {70, 34}}) {
    std::vector<Matrix> given = drawn(Type::f64, m, n);
    given[1].scale_column(2, 0);
    const std::vector<Matrix> sides = drawn(Type::f64, m, 2);
    const generator::Problem problem = generator::make_problem(Gels{.m = m, .n = n, .nrhs = 2});
    Buffer failed(engine, std::vector{9, 9, 9});
    for (int* const device_info : {static_cast<int*>(nullptr), failed.data()}) {
      const Matrices a(engine, Type::f64, given, 0);
      const Matrices c(engine, Type::f64, sides, 1);
      int info = 99;
      REQUIRE(shoalDgelsBatched(handle, SHOAL_OP_N, m, n, 2, a.pointers<double>(), a.ld, c.pointers<double>(),
                                c.ld, &info, device_info, 3) == 0);
      CHECK(info == 0);
      CHECK(all_nan(Type::f64, c.now().at(1)));
      CHECK(reference::judge(problem, {.kind = "dense", .a = given[2], .b = sides[2]}, {{"x", c.now().at(2)}})
                .fault() == "");
      const Matrix r = only(reference::Portion::of(Triangle::upper), a.now().at(2));
      const auto last_square = [last = n - 1](const Matrix& matrix) {
        return (applied(Op::adjoint, matrix) * matrix)(last, last).real();
      };
      CHECK(last_square(r) == doctest::Approx(last_square(given[2])).epsilon(1e-13));
    }
    CHECK(failed.to_vector() == std::vector{0, 3, 0});
  }
}

TEST_CASE_FIXTURE(Rig, "geqrfBatched and gelsBatched give the place of a bad argument in info") {
  int info = 0;
  const auto check = [&](int place, const char* part, shoalStatus_t status,
                         shoalStatus_t expected = SHOAL_STATUS_INVALID_VALUE) {
    check_status(status, part, expected);
    CHECK(info == -place);
  };
  const auto gels = [&](int trans, int m, int n, int lda, int ldc, int batch = 0) {
    return shoalSgelsBatched(handle, trans, m, n, 1, nullptr, lda, nullptr, ldc, &info, nullptr, batch);
  };
  check(1, "only SHOAL_OP_N", gels(SHOAL_OP_T, 3, 2, 3, 3), SHOAL_STATUS_NOT_SUPPORTED);
  check(2, "m is -1", gels(0, -1, 2, 3, 3));
  check(3, "gelss", gels(0, 2, 3, 3, 3), SHOAL_STATUS_NOT_SUPPORTED);
  check(5, "A is null", gels(0, 3, 2, 3, 3, 1));
  check(6, "lda is 2", gels(0, 3, 2, 2, 3));
  check(8, "ldc is 2", gels(0, 3, 2, 3, 2));
  check(11, "batchSize is -1", gels(0, 3, 2, 3, 3, -1));
  float* const unread[1] = {};
  check(4, "lda is 2", shoalSgeqrfBatched(handle, 3, 2, unread, 2, unread, &info, 1));
  check(5, "Tau is null", shoalSgeqrfBatched(handle, 3, 2, unread, 3, nullptr, &info, 1));
  CHECK(shoalSgelsBatched(handle, 0, 3, 2, 0, nullptr, 3, nullptr, 3, &info, nullptr, 4) == 0);
  CHECK(info == 0);
}

}  // namespace
}  // namespace shoal::test
