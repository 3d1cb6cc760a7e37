#include <doctest/doctest.h>

#include <algorithm>

#include "call.hpp"
#include "catalogue.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "problem/text.hpp"
#include "system.hpp"

namespace shoal::test {
namespace {

// One of each way of tiling, which the tests share as each costs a compilation.
Recipes tilings() {
  return recipes_of({"gemv f32 n=3", "gemv f64 n=3 a=shared",
                     "gemv c64 m=70 n=45 op=adjoint x=shared y=row-major:2", "gemv f32 n=128 a=shared",
                     "gemm f64 n=13", "gemm c128 m=5 n=3 k=6 b=shared op_b=adjoint",
                     "gemm f32 m=5 n=133 k=50 b=shared", "gemv f64 m=70 n=37 a=shared",
                     "gemm c128 m=35 n=21 k=43 op_a=adjoint"});
}

Recipes any_products(Index count, Index largest) {
  Random random("products");
  Recipes recipes;
  const auto size = [&] { return random.between(1, random.pick<Index>({4, 12, 12, 40, largest})); };
  const auto op = [&] { return random.pick({Op::none, Op::transpose, Op::adjoint}); };
  for (Index turn = 0; turn < count; ++turn) {
    Problem problem{.operation = Operation::gemv,
                    .type = static_cast<Type>(turn % 4),
                    .m = size(),
                    .n = size(),
                    .op = op()};
    if (turn % 3 != 0) {
      problem.operation = Operation::gemm;
      problem.k = size();
      problem.op_b = op();
    }
    recipes.push_back(any_recipe(problem, random));
  }
  return recipes;
}

void verify_over_a_block(const Kernel& kernel, Random& random) {
  verify_all(kernel, {any_systems(kernel.problem, kernel.systems_per_block + 1, random)});
  verify_all(kernel, {any_call(kernel.problem, random.between(1, 2 * kernel.systems_per_block), random)});
}

TEST_CASE("any product, in any layouts and tiling, is BLAS's") {
  // A race checker follows every access to shared memory, so the sizes here are modest.
  for_each_kernel(any_products(on_gpu() ? 200 : 20, 44), verify_over_a_block);
}

TEST_CASE("products of every size are BLAS's") {
  const Recipes recipes = on_gpu()
                              ? recipes_of({"gemv f32,f64 n=1..130", "gemm f32,f64 n=1..33,48,64,100,128",
                                            "gemv c64,c128 n=1,2,7,32,65", "gemm c64,c128 n=1,2,7,32,65",
                                            "gemv f32,f64,c64,c128 n=8,31,128,257 a=shared"})
                              : tilings();
  for_each_kernel(recipes, verify_over_a_block);
}

TEST_CASE("with beta = 0, T (1, 2, 3) is (7, 3, 10) though y held NaN") {
  for_each_kernel(
      where(tilings(), [](const Problem& p) { return p.operation == Operation::gemv && p.n == 3; }),
      [](const Kernel& kernel, Random&) {
        const Triple system{matrix_t(), Matrix::by_rows({{1}, {2}, {3}}), of_nan({3, 1})};
        const Matrix y = launch_all(kernel, {{.systems = {system}, .beta = 0}})[0][0];
        if (y != Matrix::by_rows({{7}, {3}, {10}})) fail("y is " + to_text(y));
      });
}

TEST_CASE("with alpha = 0 or no terms, the output is only scaled, though the inputs hold NaN") {
  Recipes recipes = tilings();
  recipes.push_back({.problem = generator::parse_problem("gemm c64 m=5 n=4 k=0")});
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    BlasCall call = any_systems(kernel.problem, 3, random);
    if (!call.systems[0][0].values().empty()) call.alpha = 0;
    call.beta = 2;
    for (auto& [a, b, c] : call.systems) {
      a = of_nan(a);
      b = of_nan(b);
      c = random.matrix(kernel.problem.type, c.rows(), c.columns());
    }
    const std::vector<Matrix> outputs = launch_all(kernel, {call})[0];
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (outputs[k] != call.systems[k][2] * 2) fail("the output is " + to_text(outputs[k]));
    }
  });
}

TEST_CASE("a product's NaN stays in its own system, and the others get the bits that they get alone") {
  for_each_kernel(tilings(), [](const Kernel& kernel, Random& random) {
    BlasCall call = any_systems(kernel.problem, kernel.systems_per_block + 2, random);
    const std::size_t own = generator::shares_matrix(kernel.problem) ? 1 : 0;
    call.systems[1][own] = of_nan(call.systems[1][own]);
    const std::vector<Matrix> together = launch_all(kernel, {call})[0];
    if (std::ranges::count_if(together, all_finite) != std::ssize(together) - 1)
      fail("NaN is not in just one system");
    for (const std::size_t i : {0, 1}) {
      if (!call.systems.back()[i].values().empty()) call.systems.front()[i] = call.systems.back()[i];
    }
    call.systems.resize(1);
    if (!same_bits(launch_all(kernel, {call})[0][0], together.back())) fail("a system's place matters");
  });
}

TEST_CASE(
    "separate batches of any sizes each get their own operands and scalars, however the launch is cut") {
  Recipes recipes = tilings();
  for (const Recipe& recipe : tilings()) recipes.push_back({.problem = recipe.problem, .max_blocks = 3});
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const bool small = kernel.problem.m < 20;
    std::vector<BlasCall> calls;
    for (Index batch = 0; batch < (small ? 20 : 4); ++batch) {
      const Index count = batch == 2   ? 0
                          : batch == 1 ? 3 * kernel.systems_per_block + 1
                                       : random.between(1, 5);
      calls.push_back(any_call(kernel.problem, count, random));
    }
    verify_all(kernel, calls);
  });
}

TEST_CASE("a bad batch among several is named, and none of them runs") {
  const Plan plan = engine().plan(Gemv{.type = Type::f32, .n = 3});
  const Buffer<float> inputs(engine(), std::vector<float>(9, 1));
  Buffer<float> y(engine(), std::vector<float>(3, 5));
  std::vector<Arguments> batches(20, {.batch = 1, .a = inputs.data(), .x = inputs.data(), .y = y.data()});
  batches.back().x = nullptr;
  check_refused({"batch 19", "x is null"}, [&] { plan.run_all(batches); });
  CHECK(y.to_vector() == std::vector<float>(3, 5));
}

TEST_CASE("a product refuses arguments that do not fit it") {
  const Plan plan = engine().plan(Gemv{.type = Type::f32, .n = 3});
  Buffer<float> a(engine(), 9);
  Buffer<float> x(engine(), 3);
  Buffer<float> y(engine(), 3);
  const auto refuses = [&](const std::vector<std::string>& words,
                           const std::function<void(Arguments&)>& change) {
    Arguments arguments{.batch = 1, .a = a.data(), .x = x.data(), .y = y.data()};
    change(arguments);
    check_refused(words, [&] { plan.run(arguments); });
  };
  refuses({"y is x itself"}, [&](Arguments& call) { call.y = x.data(); });
  refuses({"y is a itself"}, [&](Arguments& call) { call.y = a.data(); });
  refuses({"c is given", "gemv f32 n=3"}, [&](Arguments& call) { call.c = y.data(); });
  refuses({"beta", "imaginary", "f32"}, [](Arguments& call) { call.beta = std::complex<float>(0, 1); });
  refuses({"y is written", "stride of 2"}, [&](Arguments& call) {
    call = {.batch = 2, .a = a.data(), .x = x.data(), .y = {y.data(), 2}};
  });
  check_refused({"alpha is given"}, [] { engine().plan(Gesv{}).run({.alpha = 2}); });
  check_refused({"k is 513", "512", "cuBLAS"}, [] { return engine().plan(Gemm{.n = 2, .k = 513}); });
  check_refused({"c is shared"}, [] { return engine().plan(Gemm{.n = 2, .c = Layout::shared()}); });
  check_refused({"leading dimension of a is 2", "5 x 2"}, [] {
    return engine().plan(Gemm{.m = 2, .n = 2, .k = 5, .op_a = Op::transpose, .a = Layout::column_major(2)});
  });
}

TEST_CASE("empty products succeed with null pointers") {
  for (const char* text :
       {"gemv f32 m=0 n=3", "gemv f32 m=3 n=0", "gemm f64 m=0 n=2", "gemm f64 n=0", "trsm f32 n=3 nrhs=0"})
    CHECK_NOTHROW(engine().plan(text).run({.batch = 5}));
  CHECK_NOTHROW(engine().plan("gemv f32 n=3").run({.batch = 0}));
  CHECK_NOTHROW(engine().plan("gemv f32 n=3").run_all({}));
}

TEST_SUITE("large") {
  TEST_CASE("products of the largest sizes are BLAS's") {
    const Recipes recipes =
        on_gpu() ? recipes_of({"gemv f32,c128 m=1,512 n=1,512 op=none,adjoint a=column-major,shared",
                               "gemm f32,f64,c64,c128 n=512", "gemm f64 m=511 n=3 k=509 a=interleaved"})
                 : recipes_of({"gemv f64 n=512 op=transpose", "gemm f32 m=512 n=130 k=2"});
    for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
      verify_all(kernel, {any_call(kernel.problem, 2, random)});
    });
  }

  TEST_CASE("any product of some hundreds of rows, columns and terms is BLAS's (GPU only)" *
            doctest::skip(!on_gpu())) {
    for_each_kernel(any_products(60, 200), verify_over_a_block);
  }

  TEST_CASE("80,000 products are made to the last") {
    for_each_kernel(where(tilings(), [](const Problem& p) { return p.m == 3; }),
                    [](const Kernel& kernel, Random& random) {
                      verify_all(kernel, {any_systems(kernel.problem, 80'000, random)});
                    });
  }

  TEST_CASE("a stride may carry a product's operands past 2^31 elements (GPU only)" *
            doctest::skip(!on_gpu())) {
    constexpr Index stride = (Index{1} << 30) + 1;
    Buffer<float> all(engine(), 2 * stride + 15);
    const Buffer<float> one(engine(), std::vector<float>{1});
    const Buffer<float> values(engine(), std::vector<float>{0, 1, 4, 2, 1, 0, 1, 0, 2, 1, 2, 3});
    Buffer<float> found(engine(), 9);
    // Multiplying by one copies to and from the far systems.
    const auto copy = [&](Index count, const Operand& from, const Operand& to) {
      engine()
          .plan(Gemv{.type = Type::f32, .m = count, .n = 1, .x = Layout::shared()})
          .run({.batch = 3, .a = from, .x = one.data(), .y = to});
    };
    copy(12, {values.data(), 0}, {all.data(), stride});
    engine()
        .plan(Gemv{.type = Type::f32, .n = 3})
        .run({.batch = 3,
              .a = {all.data(), stride},
              .x = {all.data() + 9, stride},
              .y = {all.data() + 12, stride}});
    copy(3, {all.data() + 12, stride}, found.data());
    CHECK(found.to_vector() == std::vector<float>{7, 3, 10, 7, 3, 10, 7, 3, 10});
  }
}

}  // namespace
}  // namespace shoal::test
