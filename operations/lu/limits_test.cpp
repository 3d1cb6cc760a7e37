#include <doctest/doctest.h>

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "device.hpp"
#include "errors.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

TEST_CASE("a matrix of order 0 has a determinant, a sign and an rcond of 1, and a logarithm of 0") {
  using Complex = std::complex<float>;
  const std::vector<Complex> junk(4, {7, 7});
  const std::vector<Complex> ones{1, {7, 7}, 1, {7, 7}};

  Buffer<Complex> det(engine(), junk);
  engine().plan(Det{.type = Type::c64}).run({.batch = 2, .det = {det.data(), 2}});
  CHECK(det.to_vector() == ones);

  Buffer<Complex> sign(engine(), junk);
  Buffer<float> logarithm(engine(), std::vector<float>(3, 7));
  engine()
      .plan(Det{.type = Type::c64, .logarithm = true})
      .run({.batch = 2, .sign = {sign.data(), 2}, .logarithm = logarithm.data()});
  CHECK(sign.to_vector() == ones);
  CHECK(logarithm.to_vector() == std::vector<float>{0, 0, 7});

  for (const Problem& problem : every_form(family())) {
    if (!problem[lu::rcond]) continue;
    CAPTURE(to_text(problem));
    Buffer<double> rcond(engine(), std::vector<double>(3, 7));
    detail::EngineAccess::plan(engine(), with_order(problem, 0)).run({.batch = 2, .rcond = rcond.data()});
    CHECK(rcond.to_vector() == std::vector<double>{1, 1, 7});
  }
}

TEST_CASE("every system of order 0 gets its rcond, with a shared matrix or many right-hand sides too") {
  for (const char* text : {"gesv f64 n=0 rcond a=shared", "gesv f64 n=0 rcond nrhs=99"}) {
    CAPTURE(text);
    const std::int64_t batch = on_gpu() ? 700'000 : 700;
    Buffer<double> rcond(engine(), std::vector<double>(batch, 7));
    engine().plan(text).run({.batch = batch, .rcond = rcond.data()});
    CHECK(rcond.to_vector() == std::vector<double>(batch, 1));
  }
}

// A refused call touches nothing, so addresses on the host serve on any device.
struct HostMemory {
  std::array<std::complex<float>, 4> a;
  std::array<std::complex<float>, 4> x;
  std::complex<float> number;
  float real = 0;
  double wide = 0;
  std::array<std::int32_t, 2> integers{};
};

TEST_CASE("a determinant needs its outputs, of which the logarithm is real") {
  HostMemory at;
  const Plan plan = engine().plan(Det{.type = Type::c64, .n = 1, .logarithm = true});
  const auto run = [&](Operand sign, Operand logarithm) {
    plan.run({.batch = 1, .a = at.a.data(), .sign = sign, .logarithm = logarithm});
  };
  check_refused({"sign is null"}, [&] { run({}, &at.real); });
  check_refused({"logarithm is null"}, [&] { run(&at.number, {}); });
  check_refused({"sign points to f32", "c64"}, [&] { run(&at.real, &at.real); });
  check_refused({"logarithm points to c64", "f32"}, [&] { run(&at.number, at.x.data()); });
  check_refused({"sign is written", "stride of 0"}, [&] {
    plan.run({.batch = 2, .a = at.a.data(), .sign = {at.x.data(), 0}, .logarithm = &at.real});
  });
}

TEST_CASE("an inverse needs a real rcond if it was asked for, and in place needs info and one stride") {
  HostMemory at;
  const Plan plan = engine().plan(Inverse{.type = Type::c64, .n = 1, .rcond = true});
  const auto run = [&](Operand x, Operand rcond, std::int32_t* info = nullptr) {
    plan.run({.batch = 1, .a = at.a.data(), .x = x, .info = info, .rcond = rcond});
  };
  check_refused({"rcond is null"}, [&] { run(at.x.data(), {}); });
  check_refused({"rcond points to c64", "f32"}, [&] { run(at.x.data(), &at.number); });
  check_refused({"rcond points to f64", "f32"}, [&] { run(at.x.data(), &at.wide); });
  check_refused({"info is null and x is a"}, [&] { run(at.a.data(), &at.real); });
  check_refused({"same layout and stride as a"}, [&] {
    run({at.a.data(), 2}, &at.real, at.integers.data());
  });
}

TEST_CASE("an argument that the problem does not take is refused by name") {
  HostMemory at;
  const auto check = [](const char* text, const std::string& name, const Arguments& arguments) {
    CAPTURE(text);
    check_refused({name + " is given"}, [&] { engine().plan(text).run(arguments); });
  };
  for (const char* text :
       {"getrf f64 n=0 pivoting=none", "getrs f64 n=0 pivoting=none", "getri f64 n=0 pivoting=none",
        "gesv f64 n=0 keep_factors pivoting=none", "inverse f64 n=0"})
    check(text, "pivots", {.pivots = at.integers.data()});
  check("gesv f64 n=0", "rcond", {.rcond = &at.wide});
  check("det c64 n=0", "sign", {.sign = &at.number});
  check("det c64 n=0 logarithm", "det", {.det = &at.number});
  check("getrs f64 n=0", "info", {.info = at.integers.data()});
}

TEST_CASE("a solve for no right-hand sides that keeps its factors succeeds with null pointers") {
  CHECK_NOTHROW(engine().plan("gesv f64 n=3 nrhs=0 keep_factors").run({.batch = 5}));
}

}  // namespace
}  // namespace shoal::test
