// Has a program to itself, since it replaces operator new and is linked with the lock functions wrapped.
// The linker wraps only Shoal's calls and the test's, so the driver's own locks are not counted.
#include <dlfcn.h>
#include <doctest/doctest.h>
#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <tuple>

#include "device.hpp"
#include "errors.hpp"
#include "support.hpp"

namespace {
thread_local int allocations = 0;
thread_local int locks = 0;
thread_local std::int64_t live_bytes = 0;
thread_local std::size_t largest_allowed = SIZE_MAX;
}  // namespace

// Not inlined, or GCC takes a free() of what new returned for a mistake.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  void* memory = bytes > largest_allowed ? nullptr : std::malloc(bytes == 0 ? 1 : bytes);
  live_bytes += malloc_usable_size(memory);
  return memory;
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  live_bytes -= malloc_usable_size(memory);
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  operator delete(memory);
}
// A sanitizer's own do not call the above.
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

extern "C" int __real_pthread_mutex_lock(pthread_mutex_t* mutex);
extern "C" int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks;
  return __real_pthread_mutex_lock(mutex);
}

using namespace shoal;

TEST_CASE("run on the CUDA back end neither allocates nor locks, even the first time") {
  if (!test::on_gpu()) REQUIRE(dlopen(test::fake_driver().c_str(), RTLD_NOW) != nullptr);
  const Engine engine;
  const test::Systems systems(3, 0);
  constexpr int batch = test::Systems::batch;
  Buffer a(engine, systems.a);
  const Buffer b(engine, systems.b);
  Buffer<double> x(engine, b.size());
  Buffer<int> pivots(engine, b.size());
  Buffer<int> info(engine, batch);

  allocations = locks = 0;
  const Plan solve = engine.plan(Gesv{.n = 3});
  const Plan factor = engine.plan(Getrf{.n = 3});
  const Plan apply = engine.plan(Getrs{.n = 3});
  const Plan empty = engine.plan(Getrf{.n = 0});
  const Plan mixed = engine.plan(Gesv{.shifted = true}, {.orders = std::vector{1, 0, 1}});
  const Plan product = engine.plan("gemv f64 m=1 n=1");
  const Plan assembled = engine.plan(Inverse{
      .n = 1,
      .assembly = {"using Data = double; double matrix(Data d, long long, int, int) { return d; }", 8}});
  REQUIRE_MESSAGE(allocations > 0, "planning allocates, so the count is broken");
  REQUIRE_MESSAGE(locks > 0, "planning locks, so the count is broken");

  allocations = locks = 0;
  const double data = 2;
  mixed.run({.batch = 3, .a = a.data(), .b = b.data(), .x = x.data(), .beta = 2});
  // These lie between each other's elements.
  product.run({.batch = 9, .a = {x.data() + 1, 6}, .x = b.data(), .y = {x.data(), 4}});
  assembled.run({.batch = 1, .x = x.data(), .data = &data});
  for (const Stream stream : {Stream(), Stream(nullptr, detail::DefaultStream::per_thread)}) {
    solve.run({.batch = batch, .a = a.data(), .b = b.data(), .x = x.data(), .info = info.data()}, stream);
    empty.run({.batch = batch, .info = info.data()}, stream);
  }
  factor.run({.batch = batch, .a = a.data(), .pivots = pivots.data(), .info = info.data()});
  apply.run({.batch = batch, .a = a.data(), .pivots = pivots.data(), .b = b.data(), .x = x.data()});
  const int allocated = allocations;
  const int locked = locks;
  CHECK(allocated == 0);
  CHECK(locked == 0);
  if (test::on_gpu()) CHECK(systems.solved_by(x.to_vector()));
}

TEST_CASE("an engine forgets problems that differ only in their many right-hand sides") {
  const Engine engine({.device = test::device()});
  const auto most_kept_by = [&](int first, int end) {
    std::int64_t most = 0;
    for (int nrhs = first; nrhs < end; ++nrhs) {
      std::ignore = engine.plan("getrs f64 n=1 nrhs=" + std::to_string(nrhs));
      most = std::max(most, live_bytes);
    }
    return most;
  };
  const std::int64_t early = most_kept_by(10'000, 12'100);
  CHECK(most_kept_by(12'100, 14'200) - early < 10'000);
  CHECK(engine.counters().compiled + engine.counters().disk_hits == 1);
}

TEST_CASE("a lack of host memory is an Error that says so") {
  const Engine engine({.device = Device::host()});
  const Plan plan = engine.plan(Gesv{.n = 1});
  const Group group({.devices = {Device::host()}});
  const std::vector<std::int32_t> orders(100'000, 1);
  Buffer<double> numbers(engine, orders.size());
  const Arguments arguments{
      .batch = 1, .a = numbers.data(), .b = numbers.data() + 1, .x = numbers.data() + 2};
  const auto check = [](const char* doing, const std::function<void()>& action) {
    largest_allowed = 100'000;
    test::check_error(Error::Kind::out_of_memory, {"ran out of memory", doing}, action);
    largest_allowed = SIZE_MAX;
  };
  check("a mixed batch", [&] { std::ignore = engine.plan(Gesv{}, {.orders = orders}); });
  check("running a plan", [&] { plan.run(arguments); });
  check("member 0", [&] { group.run(plan, arguments); });
  check("copying a buffer", [&] { std::ignore = numbers.to_vector(); });
}
