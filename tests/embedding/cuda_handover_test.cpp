// On a real GPU: the memory in which one kernel of a plan leaves its results for the next.
#include <doctest/doctest.h>

#include <array>
#include <optional>

#include "cuda_support.hpp"
#include "two_kernels.hpp"

namespace shoal::test {
namespace {

constexpr int chunks = 4;

Plan plan_in_chunks() {
  constexpr int systems = (Systems::batch + chunks - 1) / chunks;
  return TwoKernels::plan(Engine({.workspace_cap = systems * TwoKernels::handed_bytes}));
}

TEST_CASE("a plan of two kernels runs on two streams at once") {
  const Plan plan = plan_in_chunks();
  std::array batches{Batch(TwoKernels::n), Batch(TwoKernels::n)};
  batches[1].load(1);
  const std::array streams{make_stream(), make_stream()};
  for (int round = 0; round < 20; ++round) {
    for (int turn = 0; turn < 50; ++turn) plan.run(batches[turn % 2].arguments(), streams[turn % 2].get());
    for (const int i : {0, 1}) CHECK(batches[i].solved(streams[i].get()));
  }
}

TEST_CASE("a captured plan of two kernels replays after the plan is gone") {
  Batch batch(TwoKernels::n);
  const auto stream = make_stream();
  std::optional<Plan> plan;
  // The graph also allocates and frees.
  const auto graph = capture(stream.get(), 2 * chunks + 2, [&] {
    plan = plan_in_chunks();
    plan->run(batch.arguments(), stream.get());
  });
  plan.reset();
  check_replays(graph.get(), batch, stream.get());
}

TEST_CASE("a plan of two kernels can be run and dropped during the capture of another stream") {
  const Batch batch(TwoKernels::n);
  const auto stream = make_stream();
  const auto captured = make_stream();
  capture(captured.get(), 0, [&] { plan_in_chunks().run(batch.arguments(), stream.get()); });
  CHECK(batch.solved(stream.get()));
}

TEST_CASE("a plan of two kernels runs on a fresh thread, and after a device reset") {
  if (rerun_alone()) return;
  const Engine engine;
  const Plan plan = plan_in_chunks();
  {
    const Batch batch(TwoKernels::n);
    const auto stream = make_stream();
    on_a_fresh_thread([&] { plan.run(batch.arguments(), stream.get()); });
    CHECK(batch.solved(stream.get()));
  }
  CUDA(cudaDeviceReset());
  CHECK(solves(engine, plan, TwoKernels::n));
}

}  // namespace
}  // namespace shoal::test
