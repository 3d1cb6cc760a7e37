#include <cblas.h>
#include <doctest/doctest.h>

#include <array>

#include "catalogue.hpp"
#include "depth.hpp"
#include "errors.hpp"
#include "plan/engine_access.hpp"
#include "product/sizes.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

using generator::product::Product;

Recipes tilings() { return recipes_of(reference_of(family()).samples().corners); }

CBLAS_TRANSPOSE blas_op(Op op) {
  return std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[static_cast<int>(op)];
}

Matrix blas_product(const Problem& problem, const System& system) {
  const Product sizes(problem);
  const Value one = 1;
  const Value zero = 0;
  Matrix c(sizes.m, sizes.n);
  const auto rows = [](const Matrix& matrix) { return static_cast<int>(matrix.rows()); };
  if (problem.has(field::op)) {
    cblas_zgemv(CblasColMajor, blas_op(problem[field::op]), static_cast<int>(problem[field::m]),
                static_cast<int>(problem.n()), &one, system.a.values().data(), rows(system.a),
                system.b.values().data(), 1, &zero, c.values().data(), 1);
  } else {
    cblas_zgemm(CblasColMajor, blas_op(sizes.op_a), blas_op(sizes.op_b), sizes.m, sizes.n, sizes.k, &one,
                system.a.values().data(), rows(system.a), system.b.values().data(), rows(system.b), &zero,
                c.values().data(), sizes.m);
  }
  return c;
}

// Sums of up to 512 such terms are exact in single precision.
TEST_CASE("a product of whole numbers is exactly BLAS's, though the output held NaN") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random& random) {
    const Product sizes(kernel.problem);
    const Type type = kernel.problem.type();
    System system{.kind = "whole numbers",
                  .a = random.integers(type, sizes.a.rows, sizes.a.columns),
                  .b = random.integers(type, sizes.b.rows, sizes.b.columns),
                  .beta = 0};
    system.exact[sizes.c.name] = blas_product(kernel.problem, system);
    verify(kernel, {system, system}, random);
  });
}

TEST_CASE("T (1, 2, 3) is (7, 3, 10)") {
  for_each_kernel(recipes_of({"gemv f32 n=3", "gemv f64 n=3 a=shared"}), [](const Kernel& kernel, Random&) {
    const System system{.kind = "T",
                        .a = matrix_t(),
                        .b = Matrix::column({1, 2, 3}),
                        .exact = {{"y", Matrix::column({7, 3, 10})}}};
    verify(kernel, {system}, Placement{});
  });
}

TEST_CASE("with alpha = 0 or no terms, the output is only scaled, though the inputs hold NaN") {
  Recipes recipes = tilings();
  recipes.push_back(recipes_of({"gemm c64 m=5 n=4 k=0"}).front());
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const Product sizes(kernel.problem);
    const auto system = [&](Index) {
      const Matrix old = random.matrix(kernel.problem.type(), sizes.m, sizes.n);
      return System{.kind = "inputs of NaN",
                    .a = of_nan({sizes.a.rows, sizes.a.columns}),
                    .b = of_nan({sizes.b.rows, sizes.b.columns}),
                    .given = {{sizes.c.name, old}},
                    .exact = {{sizes.c.name, old * 2}},
                    .alpha = sizes.k > 0 ? 0 : 1,
                    .beta = 2};
    };
    verify(kernel, batch_of(3, system), Placement{});
  });
}

TEST_CASE("a product's NaN shows in its own output, and in no other") {
  for_each_kernel(tilings(), [](const Kernel& kernel, Random& random) {
    Batch batch = sample_batch(kernel.problem, kernel.systems_per_block + 2, random);
    Matrix& own = shares_a(kernel.problem) ? batch[1].b : batch[1].a;
    own = of_nan(own);
    require(holds_nan(verify(kernel, batch, Placement{})[1].outputs.begin()->second),
            "its output has no NaN");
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

TEST_CASE("a matrix that stays on chip is read again for a batch that gives it another leading dimension") {
  constexpr std::int64_t n = 64;
  constexpr std::int64_t count = 600;
  const Engine one_block = detail::EngineAccess::make({.device = device()}, {.max_blocks = 1});
  const Plan plan = one_block.plan(Gemv{.type = Type::f32, .n = n, .a = Layout::shared(Layout::open)});
  std::vector<float> entries(n * n, 1);
  entries.resize(2 * n * n, 3);
  const Buffer<float> a(one_block, entries);
  const Buffer<float> x(one_block, std::vector<float>(n * count, 1));
  Buffer<float> packed(one_block, n * count);
  Buffer<float> spaced(one_block, n * count);
  const Arguments batches[] = {
      {.batch = count, .a = {a.data(), {}, n}, .x = x.data(), .y = packed.data()},
      {.batch = count, .a = {a.data(), {}, 2 * n}, .x = x.data(), .y = spaced.data()}};
  plan.run_all(batches);
  CHECK((packed.to_vector() == std::vector<float>(n * count, n)));
  CHECK((spaced.to_vector() == std::vector<float>(n * count, 2 * n)));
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
  for (const char* text : {"gemv f32 m=0 n=3", "gemv f32 m=3 n=0", "gemm f64 m=0 n=2", "gemm f64 n=0"})
    CHECK_NOTHROW(engine().plan(text).run({.batch = 5}));
  CHECK_NOTHROW(engine().plan("gemv f32 n=3").run({.batch = 0}));
  CHECK_NOTHROW(engine().plan("gemv f32 n=3").run_all({}));
}

TEST_SUITE("large") {
  TEST_CASE("any product of some hundreds of rows, columns and terms is right (GPU only)" *
            doctest::skip(!on_gpu())) {
    Dealer dealer(family(), "hundreds");
    Recipes recipes(slow() ? 60 : 6);
    for (Recipe& recipe : recipes) {
      recipe.problem = dealer.laid_out(dealer.sized(dealer.form(), dealer.random().between(45, 200)));
      recipe.config = dealer.random().pick(generator::candidates(recipe.problem, target()));
    }
    for_each_kernel(recipes, verify_samples);
  }

  TEST_CASE("80,000 products are made to the last") {
    for_each_kernel(recipes_of({"gemv f32 n=3", "gemv f64 n=3 a=shared"}),
                    [](const Kernel& kernel, Random& random) {
                      verify(kernel, sample_batch(kernel.problem, 80'000, random), Placement{});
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
