// On a real GPU: how long a plan's own memory lasts, and which operands it takes.
#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <optional>
#include <thread>

#include "base/arguments.cuh"
#include "cuda_support.hpp"
#include "errors.hpp"

using namespace shoal;
using namespace shoal::test;

namespace {

// Too large for any card's shared memory, so that a solve which keeps no factors needs a workspace.
const Gesv large{.n = 180};
const Gesv larger{.n = 260};

// The memory that the graph's first kernel was given beside its operands.
device::Arguments launch_in(cudaGraph_t graph) {
  CUgraphNode node = nullptr;
  std::size_t count = 1;
  CUDA(cudaGraphGetRootNodes(graph, &node, &count));
  CUDA_KERNEL_NODE_PARAMS parameters{};
  REQUIRE(driver<PFN_cuGraphKernelNodeGetParams_v12000>("cuGraphKernelNodeGetParams_v2")(node, &parameters) ==
          CUDA_SUCCESS);
  return *static_cast<const device::Arguments*>(parameters.kernelParams[0]);
}

// The driver tells of a graph's end from a thread of its own.
bool is_freed_soon(const Engine& engine, const void* memory) {
  for (int turn = 0; turn < 1000 && is_allocated(memory); ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    CUDA(cudaDeviceSynchronize());
    engine.synchronize();
  }
  return !is_allocated(memory);
}

// Its operands lie as those of a uniform batch do.
Plan mixed_plan(const Engine& engine) {
  return engine.plan(Gesv{}, {.orders = std::vector<std::int32_t>(Systems::batch, problem.n)});
}

// Solves with x in the given memory, and brings it back from there.
void solve_into(const Plan& plan, void* x, const Batch& batch, cudaStream_t stream) {
  Arguments arguments = batch.arguments();
  void* usual = const_cast<void*>(detail::pointer_of(arguments.x).address);
  arguments.x = static_cast<double*>(x);
  plan.run(arguments, stream);
  CUDA(cudaMemcpyAsync(usual, x, Systems::batch * problem.n * sizeof(double), cudaMemcpyDefault, stream));
}

}  // namespace

TEST_CASE("kernels with slots of two sizes share a pool from several streams") {
  EngineOptions options;
  SUBCASE("that has grown for the second") {}
  SUBCASE("that has room for a few blocks") { options.workspace_cap = 6 << 20; }
  const Engine engine(options);
  const std::array problems{large, larger};
  const std::array plans{engine.plan(large), engine.plan(larger)};
  for (const int i : {0, 1}) {
    REQUIRE(plans[i].info().workspace_bytes >= problems[i].n * problems[i].n * 8);
    CHECK(plans[i].info().workspace_bytes <= options.workspace_cap.value_or(640 << 20));
  }
  constexpr int count = 8;
  std::vector<Batch> batches;
  std::vector<Owned<CUstream_st>> streams;
  for (int i = 0; i < count; ++i) {
    batches.emplace_back(problems[i % 2].n).load(i);
    streams.push_back(make_stream());
  }
  for (int turn = 0; turn < 4 * count; ++turn)
    plans[turn % 2].run(batches[turn % count].arguments(), streams[turn % count].get());
  for (int i = 0; i < count; ++i) CHECK(batches[i].solved(streams[i].get()));
}

TEST_CASE("a plan's memory can be made inside a capture, lasts as long as the graph, and is then freed") {
  const Engine engine;
  bool mixed = false;
  SUBCASE("a workspace") {}
  SUBCASE("the lists of a mixed batch") { mixed = true; }
  Batch batch(mixed ? problem.n : large.n);
  const auto stream = make_stream();
  auto graph = capture(stream.get(), 1, [&] {
    (mixed ? mixed_plan(engine) : engine.plan(large)).run(batch.arguments(), stream.get());
  });
  const device::Arguments launch = launch_in(graph.get());
  const void* memory = mixed ? static_cast<const void*>(launch.systems) : launch.workspace.data;
  engine.synchronize();
  CHECK(is_allocated(memory));
  check_replays(graph.get(), batch, stream.get());
  graph.reset();
  CHECK(is_freed_soon(engine, memory));
}

TEST_CASE("a plan can be dropped with its work still queued, or during another's capture") {
  const Engine engine;
  Batch batch(large.n);
  const auto stream = make_stream();
  engine.plan(large).run(batch.arguments(), stream.get());
  CHECK_MESSAGE(cudaStreamQuery(stream.get()) == cudaSuccess,
                "the workspace was freed under a running kernel");
  CHECK(batch.solved(stream.get()));

  Batch small;
  std::optional<Plan> other = engine.plan(large);
  const auto graph = capture(stream.get(), 1, [&] {
    engine.plan(problem).run(small.arguments(), stream.get());
    other.reset();
  });
  check_replays(graph.get(), small, stream.get());
}

TEST_CASE("a mixed plan and one with a workspace run on a fresh thread, and after a device reset") {
  if (rerun_alone()) return;
  const Engine engine;
  const std::array<std::pair<Plan, int>, 2> plans{
      {{mixed_plan(engine), problem.n}, {engine.plan(large), large.n}}};
  for (const auto& entry : plans) {
    const Batch batch(entry.second);
    const auto stream = make_stream();
    on_a_fresh_thread([&] { entry.first.run(batch.arguments(), stream.get()); });
    CHECK(batch.solved(stream.get()));
  }
  CUDA(cudaDeviceReset());
  for (const auto& [plan, n] : plans) CHECK(solves(engine, plan, n));
}

TEST_CASE("pageable memory is refused by name, unless the GPU reaches it") {
  const Batch batch;
  const auto stream = make_stream();
  const Plan plan = Engine().plan(problem);
  std::vector<std::int32_t> info(Systems::batch, 7);
  Arguments arguments = batch.arguments();
  arguments.info = info.data();
  int pageable = 0;
  CUDA(cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0));
  if (pageable != 0) {
    MESSAGE("this GPU reaches pageable memory, so no refusal is tested");
    plan.run(arguments, stream.get());
    CHECK(batch.solved(stream.get()));
    CHECK(info == std::vector<std::int32_t>(Systems::batch));
    return;
  }
  const auto refuses = [&](cudaStream_t on) {
    check_refused({"info is at", "host memory"}, [&] { plan.run(arguments, on); });
  };
  refuses(nullptr);
  on_a_fresh_thread([&] { refuses(stream.get()); });
  capture(stream.get(), 0, [&] { refuses(stream.get()); });
  plan.run(batch.arguments());
  CHECK_MESSAGE(batch.solved(), "the context lives on");
}

TEST_CASE("pinned, registered and stream-ordered memory is accepted") {
  constexpr std::size_t bytes = 4096;
  Batch batch;
  const auto stream = make_stream();
  const Plan plan = Engine().plan(problem);
  const auto check = [&](void* x) {
    on_a_fresh_thread([&] { solve_into(plan, x, batch, stream.get()); });
    CHECK(batch.solved(stream.get()));
  };
  void* x = nullptr;
  SUBCASE("pinned") {
    CUDA(cudaMallocHost(&x, bytes));
    check(x);
    CUDA(cudaFreeHost(x));
  }
  SUBCASE("registered") {
    alignas(bytes) static std::array<char, bytes> page;
    CUDA(cudaHostRegister(page.data(), bytes, cudaHostRegisterMapped));
    CUDA(cudaHostGetDevicePointer(&x, page.data(), 0));
    check(x);
    CUDA(cudaHostUnregister(page.data()));
  }
  SUBCASE("from a pool") {
    CUDA(cudaMallocAsync(&x, bytes, stream.get()));
    check(x);
    CUDA(cudaFreeAsync(x, stream.get()));
  }
  SUBCASE("allocated by the graph") {
    const auto graph = capture(stream.get(), 4, [&] {
      CUDA(cudaMallocAsync(&x, bytes, stream.get()));
      solve_into(plan, x, batch, stream.get());
      CUDA(cudaFreeAsync(x, stream.get()));
    });
    check_replays(graph.get(), batch, stream.get());
  }
}

TEST_CASE("a mapping of virtual memory is accepted") {
  const Batch batch;
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  std::size_t bytes = 0;
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr address = 0;
#define DRIVER(name, ...) REQUIRE(driver<PFN_##name##_v10020>(#name)(__VA_ARGS__) == CUDA_SUCCESS)
  DRIVER(cuMemGetAllocationGranularity, &bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  DRIVER(cuMemCreate, &memory, bytes, &kind, 0);
  DRIVER(cuMemAddressReserve, &address, bytes, 0, 0, 0);
  DRIVER(cuMemMap, address, bytes, 0, memory, 0);
  DRIVER(cuMemSetAccess, address, bytes, &access, 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own type
  solve_into(Engine().plan(problem), reinterpret_cast<void*>(address), batch, nullptr);
  CHECK(batch.solved());
  DRIVER(cuMemUnmap, address, bytes);
  DRIVER(cuMemRelease, memory);
  DRIVER(cuMemAddressFree, address, bytes);
#undef DRIVER
}
