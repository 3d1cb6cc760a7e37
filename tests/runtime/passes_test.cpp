// Plans that launch several kernels.
#include <doctest/doctest.h>

#include <string>

#include "device.hpp"
#include "errors.hpp"
#include "plan/engine_access.hpp"
#include "support.hpp"
#include "two_kernels.hpp"

namespace shoal::test {
namespace {

constexpr std::int64_t one_system = TwoKernels::handed_bytes;

TEST_CASE("a batch passes through two kernels, in chunks that fit the cap") {
  for (const int systems : {1, 20, Systems::batch - 1, Systems::batch, 1000}) {
    CAPTURE(systems);
    const Engine engine({.device = device(), .workspace_cap = systems * one_system + 8});
    const Plan plan = TwoKernels::plan(engine);
    CHECK(plan.info().workspace_bytes == systems * one_system);
    for (const int seed : {0, 1}) CHECK(solves(engine, plan, TwoKernels::n, seed));
  }
}

TEST_CASE("a chunk is no larger than the grid of every kernel can take") {
  const Engine engine =
      detail::EngineAccess::make({.device = device()}, {.max_blocks = 2, .reverse_threads = true});
  CHECK(solves(engine, TwoKernels::plan(engine), TwoKernels::n));
}

TEST_CASE("two kernels are one entry of the cache, and their plan outlives its engine") {
  const Scratch cache;
  const Engine first(isolated(device(), cache.path()));
  CHECK(TwoKernels::plan(first).info().kernel == "shoal_toy_f64_n3");
  CHECK(first.counters().compiled == 1);
  const Plan read = TwoKernels::plan(Engine(isolated(device(), cache.path())));
  CHECK(read.info().origin == Origin::disk);
  CHECK(solves(first, read, TwoKernels::n));
}

TEST_CASE("a cap below what one system hands on fails the plan, and gives both sizes") {
  const Engine engine({.device = device(), .workspace_cap = one_system - 1});
  check_error(
      Error::Kind::out_of_memory,
      {"at least " + std::to_string(one_system), "cap is " + std::to_string(one_system - 1), "workspace_cap"},
      [&] { TwoKernels::plan(engine); });
}

}  // namespace
}  // namespace shoal::test
