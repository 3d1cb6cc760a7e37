// What must hold of the products' descriptors and tilings, however they are tuned.
#include <doctest/doctest.h>

#include <random>
#include <set>

#include "all.hpp"
#include "emit/emit.hpp"
#include "errors.hpp"
#include "problem/text.hpp"
#include "product/tiling.hpp"

namespace shoal::generator {
namespace {

product::Tiling tiling_of(const Config& config) {
  return std::any_cast<product::Tiling>(std::get<OwnConfig>(config).parameters);
}

Problem any_product(std::mt19937& random) {
  const auto size = [&] { return 1 + static_cast<std::int64_t>(random() % (4U << random() % 8)); };
  const auto op = [&] { return static_cast<Op>(random() % 3); };
  const auto type = static_cast<Type>(random() % 4);
  Problem problem = random() % 3 == 0 ? problem_of(Gemv{.type = type, .m = size(), .n = size(), .op = op()})
                                      : problem_of(Gemm{.type = type,
                                                        .m = size(),
                                                        .n = size(),
                                                        .k = random() % 8 == 0 ? 0 : size(),
                                                        .op_a = op(),
                                                        .op_b = op()});
  for (const Shape& shape : signature_of(problem).operands) {
    const auto kind = static_cast<Layout::Kind>(random() % (shape.written ? 4 : 5));
    problem.set(*shape.field, with_ld(kind, random() % 2 == 0 ? std::optional(600) : std::nullopt));
  }
  return checked(problem);
}

TEST_CASE(
    "single precision takes the FP64 tensor cores only on a card that is known to have them at full rate") {
  const auto takes_them = [](const char* text, int sm, const char* card) {
    return to_text(choose(parse_problem(text), Target::of_card(sm, card)).config).ends_with("tensor_cores");
  };
  for (const char* text : {"gemm f32 n=128", "gemm c64 n=128"}) {
    CHECK(takes_them(text, 90, "NVIDIA H100 80GB HBM3"));
    CHECK(takes_them(text, 90, "NVIDIA GH200 480GB"));
    CHECK_FALSE(takes_them(text, 90, "NVIDIA H20"));
    CHECK_FALSE(takes_them(text, 90, "NVIDIA H800"));
    CHECK_FALSE(takes_them(text, 100, "NVIDIA B200"));
  }
  CHECK(takes_them("gemm f64 n=128", 100, "NVIDIA B200"));
}

TEST_CASE("any product reads back from its text, and gets a kernel that fits every card") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Problem problem = any_product(random);
    INFO(to_text(problem));
    REQUIRE(parse_problem(to_text(problem)) == problem);
    for (const Target card : {Target{75}, Target{86}, Target{90}}) {
      const Config config = choose(problem, card).config;
      const Source source = emit(problem, config);
      REQUIRE(source.shared_bytes <= card.shared_bytes());
      REQUIRE((source.threads % 32 == 0 && source.threads <= 1024));
      REQUIRE(tiling_of(config).workers() <= source.threads);
      REQUIRE((!tiling_of(config).tensor_cores || card.has_fp64_tensor_cores()));
    }
  }
}

TEST_CASE("a tuning entry can tell a product's candidates apart") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const Problem problem = any_product(random);
    INFO(to_text(problem));
    std::set<std::string> texts;
    for (const Config& config : candidates(problem, {})) REQUIRE(texts.insert(to_text(config)).second);
  }
}

TEST_CASE("a shared 128 x 128 matrix of floats stays on chip") {
  CHECK(tiling_of(choose(parse_problem("gemv f32 n=128 a=shared"), {}).config).keeps_a);
}

TEST_CASE("BLAS's descriptors and their text give the same problems, and m and k follow n") {
  CHECK(parse_problem("gemm f32 n=4") == make_problem(Gemm{.type = Type::f32, .m = 4, .n = 4, .k = 4}));
  CHECK(to_text(make_problem(Gemm{.m = 2, .n = 3, .k = 5, .op_b = Op::adjoint, .c = Layout::row_major(7)})) ==
        "gemm f64 n=3 m=2 k=5 op_b=adjoint c=row-major:7");
  CHECK(to_text(make_problem(
            Gemv{.n = 3, .op = Op::transpose, .a = Layout::shared(), .x = Layout::row_major(2)})) ==
        "gemv f64 n=3 op=transpose a=shared x=row-major:2");
  CHECK(parse_problem("TRSM c64 n=3 Side=Right triangle=upper diagonal=non_unit b=pointers") ==
        make_problem(Trsm{.type = Type::c64,
                          .n = 3,
                          .side = Side::right,
                          .triangle = Triangle::upper,
                          .b = Layout::pointers()}));
  test::check_refused({"gemm does not take 'op=none'", "op_a"},
                      [] { parse_problem("gemm f64 n=2 op=none"); });
  test::check_refused({"algorithm=tiled"}, [] { parse_problem("gesv f64 n=2 algorithm=tiled"); });
  test::check_refused({"algorithm=cramer"}, [] { parse_problem("trsm f64 n=2 algorithm=cramer"); });
  test::check_refused({"leading dimension of b is 3", "5 x 3"},
                      [] { parse_problem("trsm f64 n=3 nrhs=5 side=right b=column-major:3"); });
}

}  // namespace
}  // namespace shoal::generator
