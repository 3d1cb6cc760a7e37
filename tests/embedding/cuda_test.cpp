// Shoal beside an application's own use of the CUDA runtime and driver.
#include <doctest/doctest.h>

#include <optional>

#include <cuComplex.h>

#include "cuda_support.hpp"

using namespace shoal;
using namespace shoal::test;

void run_twice_on_stream_zero(const Plan& plan, const Arguments& arguments);

namespace {

struct Solver {
  Engine engine;
  Plan plan = engine.plan(problem);
  Buffer<double> buffer{engine, 1000};
};

// Older than the driver's own state, so destroyed after it.
std::optional<Solver> outlives_the_driver;

}  // namespace

TEST_CASE("a plan runs on the runtime's memory and streams") {
  const Batch batch;
  const auto stream = make_stream();
  CUcontext context = current_context();
  Engine().plan(problem).run(batch.arguments(), stream.get());
  CHECK(batch.solved(stream.get()));
  CHECK(current_context() == context);
}

#if CUDA_VERSION >= 12050
TEST_CASE("a plan runs on the stream of a green context, with a workspace too") {
  CUDA(cudaFree(nullptr));
  CUdevResource whole{};
  CUdevResource part{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUstream stream = nullptr;
  unsigned groups = 1;
  const auto call = []<class... Given>(const char* name, Given... given) {
    REQUIRE_MESSAGE(driver<CUresult (*)(Given...)>(name)(given...) == CUDA_SUCCESS, std::string(name));
  };
  call("cuDeviceGetDevResource", 0, &whole, CU_DEV_RESOURCE_TYPE_SM);
  call("cuDevSmResourceSplitByCount", &part, &groups, &whole, nullptr, 0U, 8U);
  call("cuDevResourceGenerateDesc", &description, &part, 1U);
  call("cuGreenCtxCreate", &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  call("cuGreenCtxStreamCreate", &stream, green, CU_STREAM_NON_BLOCKING, 0);
  for (const int n : {3, 300}) {
    const Batch batch(n);
    const Plan plan = Engine().plan(Gesv{.n = n});
    plan.run(batch.arguments(), stream);
    CHECK(batch.solved(stream));
  }
  CUDA(cudaStreamDestroy(stream));
  call("cuGreenCtxDestroy", green);
}
#endif

TEST_CASE("cuComplex and cuDoubleComplex are elements") {
  const Engine engine;
  const auto check = [&]<class T>(Type type, T a_value, T b_value) {
    const Buffer a(engine, std::vector{a_value});
    const Buffer b(engine, std::vector{b_value});
    Buffer<T> x(engine, 1);
    engine.plan(Gesv{.type = type, .n = 1}).run({.batch = 1, .a = a.data(), .b = b.data(), .x = x.data()});
    const T answer = x.to_vector().front();
    CHECK(answer.x == doctest::Approx(3));
    CHECK(answer.y == doctest::Approx(4));
  };
  check(Type::c64, make_cuComplex(1, 2), make_cuComplex(-5, 10));
  check(Type::c128, make_cuDoubleComplex(1, 2), make_cuDoubleComplex(-5, 10));
}

TEST_CASE("a captured run replays with new data") {
  Batch batch;
  const auto stream = make_stream();
  std::optional<Solver> solver(std::in_place);
  const auto graph = capture(stream.get(), 1, [&] { solver->plan.run(batch.arguments(), stream.get()); });
  SUBCASE("while its plan lives") {}
  SUBCASE("after its plan and engine are gone") { solver.reset(); }
  check_replays(graph.get(), batch, stream.get());
}

// Each order is used nowhere else, so that its kernel is first loaded during the capture.
TEST_CASE("an engine can be made and a kernel compiled inside a capture") {
  Batch batch(5);
  const auto stream = make_stream();
  const auto graph = capture(stream.get(), 1, [&] {
    Engine(isolated(Device::cuda())).plan(Gesv{.n = 5}).run(batch.arguments(), stream.get());
  });
  check_replays(graph.get(), batch, stream.get());
}

TEST_CASE("a background compile does not spoil a capture") {
  Batch batch(4);
  const auto stream = make_stream();
  const Engine engine(isolated(Device::cuda()));
  const auto graph = capture(
      stream.get(), 1, [&] { engine.prepare(Gesv{.n = 4}).get().run(batch.arguments(), stream.get()); });
  check_replays(graph.get(), batch, stream.get());
}

TEST_CASE("stream 0 is the thread's own in a file built for the per-thread default stream") {
  Batch batch;
  const Plan plan = Engine().plan(problem);
  const auto graph =
      capture(cudaStreamPerThread, 2, [&] { run_twice_on_stream_zero(plan, batch.arguments()); });
  check_replays(graph.get(), batch, cudaStreamPerThread);
}

TEST_CASE("a thread with no context can run a plan") {
  const Batch batch;
  const Plan plan = Engine().plan(problem);
  const auto own = make_stream();
  cudaStream_t stream = nullptr;
  SUBCASE("on stream 0") {}
  SUBCASE("on its own default stream") { stream = cudaStreamPerThread; }
  SUBCASE("on an explicit stream") { stream = own.get(); }
  on_a_fresh_thread([&] {
    plan.run(batch.arguments(), stream);
    CHECK(batch.solved(stream));
  });
}

TEST_CASE("a thread with no context can free a buffer") {
  std::optional<Solver> solver(std::in_place);
  const void* memory = solver->buffer.data();
  REQUIRE(is_allocated(memory));
  on_a_fresh_thread([&] { solver.reset(); });
  CHECK_FALSE(is_allocated(memory));
}

TEST_CASE("a plan runs in a second context, and outlives it") {
  if (rerun_alone()) return;
  const Solver solver;
  CUcontext primary = current_context();
  CUcontext second = nullptr;
  const auto enter = driver<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  REQUIRE(driver<PFN_cuCtxCreate_v3020>("cuCtxCreate_v2")(&second, 0, 0) == CUDA_SUCCESS);
  std::optional<Plan> made_there;
  {
    // The runtime works in whichever context is current.
    Batch batch;
    const auto stream = make_stream();
    solver.plan.run(batch.arguments());
    CHECK(batch.solved());
    made_there = solver.engine.plan(Gesv{.n = 2});
    CHECK(solves(solver.engine, *made_there, 2));
    CHECK(current_context() == second);

    batch.load(1);
    REQUIRE(enter(primary) == CUDA_SUCCESS);
    CHECK_NOTHROW(solver.plan.run(batch.arguments(), stream.get()));
    REQUIRE(enter(second) == CUDA_SUCCESS);
    CHECK_MESSAGE(batch.solved(stream.get()), "a launch takes its context from the stream");
  }
  REQUIRE(driver<PFN_cuCtxDestroy_v4000>("cuCtxDestroy_v2")(second) == CUDA_SUCCESS);
  CHECK(solves(solver.engine, solver.plan, problem.n));
  CHECK(solves(solver.engine, *made_there, 2));
}

TEST_CASE("an old engine and plan work after a device reset") {
  if (rerun_alone()) return;
  const Solver solver;
  CHECK(solves(solver.engine, solver.plan, problem.n));
  CUDA(cudaSetDevice(0));
  CUDA(cudaDeviceReset());
  CHECK_MESSAGE(solves(solver.engine, solver.plan, problem.n), "where Shoal is the first to use the device");
  CHECK(solves(solver.engine, solver.engine.plan(Gesv{.n = 2}), 2));

  CUDA(cudaSetDevice(0));
  CUDA(cudaDeviceReset());
  const Batch batch;
  solver.plan.run(batch.arguments());
  CHECK_MESSAGE(batch.solved(), "where the runtime is the first to use the device");
}

TEST_CASE("a buffer from before a device reset frees nobody else's memory") {
  if (rerun_alone()) return;
  constexpr std::size_t bytes = std::size_t{2} << 20;
  CUDA(cudaSetDevice(0));
  std::optional<Buffer<char>> old(std::in_place, Engine(), bytes);
  CUDA(cudaDeviceReset());
  std::vector<Owned<void>> others;
  while (others.size() < 64 && (others.empty() || others.back().get() != old->data())) {
    others.push_back(allocate(bytes));
  }
  WARN_MESSAGE(others.back().get() == static_cast<void*>(old->data()),
               "the old address was not given out again");
  old.reset();
  for (const Owned<void>& other : others) CHECK(is_allocated(other.get()));
}

TEST_CASE("a static engine, plan and buffer let the process exit cleanly") {
  if (rerun_alone()) return;
  outlives_the_driver.emplace();
  const Batch batch;
  outlives_the_driver->plan.run(batch.arguments());
  CHECK(batch.solved());
  static const Solver goes_before_the_driver;
  CHECK(solves(goes_before_the_driver.engine, goes_before_the_driver.plan, problem.n));
}
