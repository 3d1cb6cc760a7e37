#include <dlfcn.h>
#include <doctest/doctest.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <limits>
#include <thread>
#include <tuple>

#include "all.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "parallel.hpp"
#include "support.hpp"

using namespace shoal;
using namespace shoal::test;

namespace {

const Gesv problem{.n = 1};

pid_t fork_to(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(60);
  try {
    _exit(body() ? 0 : 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "in the forked child: %s\n", error.what());
    _exit(2);
  }
}

int status_of(pid_t child) {
  int status = -1;
  if (child > 0) waitpid(child, &status, 0);
  return status;
}

// Many more kernels than there are threads to compile them.
std::vector<std::future<Plan>> prepare_a_queue(const Engine& engine) {
  std::vector<std::future<Plan>> plans;
  for (std::int64_t ld = 1; plans.size() < 50 * detail::hardware_threads(); ++ld)
    plans.push_back(engine.prepare(Gesv{.n = 1, .a = Layout::column_major(ld)}));
  return plans;
}

bool is_ready(const std::future<Plan>& plan) {
  return plan.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

bool is_dropped(std::future<Plan>& plan) {
  try {
    plan.get();
  } catch (const std::future_error&) {
    return true;
  }
  return false;
}

bool driver_is_mapped() { return read_file("/proc/self/maps").find("/libcuda.so") != std::string::npos; }

void compile_for_a_named_architecture() {
  const generator::Problem checked = generator::make_problem(problem);
  const generator::Target target{.sm = 90};
  const generator::Source source = generator::emit(checked, generator::choose(checked, target).config);
  REQUIRE_FALSE(detail::nvrtc::compile(source, target).bytes.empty());
}

}  // namespace

TEST_CASE("loading the library, solving on the host and compiling for a named card leave the driver closed") {
  if (rerun_alone(with_fake_driver())) return;
  CHECK_FALSE(driver_is_mapped());
  const Engine engine({.device = Device::host()});
  CHECK(solves(engine, engine.plan(problem), 1));
  CHECK_FALSE(driver_is_mapped());
  compile_for_a_named_architecture();
  CHECK_FALSE(driver_is_mapped());

  CHECK(Device::cuda_count() == 1);
  CHECK(driver_is_mapped());
}

TEST_CASE("no GPU is counted where none can be used") {
  if (rerun_alone("CUDA_VISIBLE_DEVICES=-1")) return;
  CHECK(Device::cuda_count() == 0);
}

TEST_CASE("a child forked after a compile can use the device") {
  if (rerun_alone()) return;
  compile_for_a_named_architecture();
  const pid_t child = fork_to([] {
    const Engine engine({.device = device()});
    return solves(engine, engine.plan(problem), 1);
  });
  CHECK(status_of(child) == 0);
}

TEST_CASE("a child forked after CUDA started is told to use spawn") {
  if (rerun_alone(with_fake_driver())) return;
  const auto check_child = [](const std::function<void()>& action) {
    CHECK(status_of(fork_to([&] {
            try {
              action();
            } catch (const Error& error) {
              const std::string_view message = error.what();
              return message.find("spawn") != message.npos && message.find("Install") == message.npos;
            }
            return false;
          })) == 0);
  };
  // As another library would start it.
  void* start = nullptr;
  reinterpret_cast<int (*)(const char*, void**, int, std::uint64_t, void*)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2"))("cuInit", &start, 2000, 0, nullptr);
  REQUIRE(reinterpret_cast<int (*)()>(start)() == 0);
  check_child([] { const Engine engine; });

  const Engine engine;
  const Plan plan = engine.plan(problem);
  check_child([] { const Engine other({.device = Device::cuda(0)}); });
  check_child([&] { solves(engine, plan, 1); });
}

TEST_CASE("with SIGCHLD ignored, a host compile still succeeds or gives the compiler's words" *
          doctest::skip(on_gpu())) {
  if (rerun_alone()) return;
  std::signal(SIGCHLD, SIG_IGN);
  const HeldCompiler compiler;
  compiler.release();
  compiler.set_failing(true);
  check_error(Error::Kind::compilation, {"told to fail"},
              [&] { std::ignore = compiler.engine().plan(problem); });
  compiler.set_failing(false);
  CHECK(solves(compiler.engine(), compiler.engine().plan(problem), 1));
}

TEST_CASE("a kernel's arithmetic is not the calling thread's, which it leaves as it was") {
  const Engine engine({.device = device()});
  const Plan plan = engine.plan(problem);
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  const Buffer a(engine, std::vector<double>{2, 3});
  const Buffer b(engine, std::vector<double>{8 * tiny, 1});
  Buffer<double> x(engine, 2);
  std::async(std::launch::async, [&] {
    std::fesetround(FE_UPWARD);
#ifdef __SSE2__
    constexpr unsigned flush_to_zero = 0x8040;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_to_zero);
#endif
    plan.run({.batch = 2, .a = a.data(), .b = b.data(), .x = x.data()});
    CHECK(std::fegetround() == FE_UPWARD);
#ifdef __SSE2__
    CHECK((__builtin_ia32_stmxcsr() & flush_to_zero) == flush_to_zero);
#endif
  }).get();
  CHECK(x.to_vector() == std::vector<double>{4 * tiny, 1.0 / 3});
}

TEST_CASE("exit waits for the compiles that are under way, and drops the others") {
  if (rerun_alone()) return;
  static std::vector<std::future<Plan>> plans;
  static const Engine engine(isolated(device()));
  std::atexit([] {
    if (std::ranges::all_of(plans, is_ready) && engine.counters().compiled >= 1 && is_dropped(plans.back()))
      return;
    std::fputs("exit went on during a compile, or did them all\n", stderr);
    _exit(1);
  });
  plans = prepare_a_queue(engine);
  plans.front().wait();
  std::exit(0);
}

TEST_CASE("so does an exit from another thread") {
  if (rerun_alone()) return;
  static std::vector<std::future<Plan>> plans;
  static const Engine engine(isolated(device()));
  std::atexit([] {
    if (!std::ranges::all_of(plans, is_ready)) _exit(1);
  });
  plans = prepare_a_queue(engine);
  plans.front().wait();
  std::thread([] { std::exit(0); }).join();
}

TEST_CASE("a driver for CUDA 12 is given no kernel of a later NVRTC, and the errors say what to do") {
  if (rerun_alone("FAKE_CUDA_VERSION=12080 " + with_fake_driver())) return;
  setenv("SHOAL_NVRTC", detail::nvrtc::path().c_str(), 1);
  const Scratch cache;
  EngineOptions options = isolated(Device::cuda(), cache.path());
  if (std::stoi(detail::nvrtc::version()) > 12) {
    check_error(Error::Kind::unavailable, {"CUDA 12", "SHOAL_NVRTC"},
                [&] { return Engine(options).plan(problem); });
  }
  options.cache_only = true;
  check_error(Error::Kind::cache_miss, {"libnvrtc.so.12", "shoal warm"},
              [&] { return Engine(options).plan(problem); });
}

TEST_CASE("in a forked child, the future of a job that had not started fails instead of hanging" *
          doctest::skip(on_gpu())) {
  if (rerun_alone()) return;
  static const HeldCompiler compiler;
  auto plans = prepare_a_queue(compiler.engine());
  CHECK(compiler.reaches(1));
  pthread_atfork([] { compiler.release(); }, nullptr, nullptr);
  CHECK(status_of(fork_to([&] { return is_ready(plans.back()) && is_dropped(plans.back()); })) == 0);
}

TEST_CASE("fork waits for a background compile, and both sides can go on" * doctest::skip(on_gpu())) {
  if (rerun_alone()) return;
  static const HeldCompiler compiler;
  const Engine& engine = compiler.engine();
  auto prepared = engine.prepare(problem);
  CHECK(compiler.reaches(1));
  // Registered after Shoal's handler, so it runs just before it.
  pthread_atfork([] { compiler.release(); }, nullptr, nullptr);
  const pid_t child = fork_to([&] {
    return engine.counters().compiled == 1 && solves(engine, prepared.get(), 1) &&
           engine.plan(problem).info().origin == Origin::memory;
  });
  CHECK(status_of(child) == 0);
  CHECK(solves(engine, prepared.get(), 1));
  CHECK(engine.prepare(problem).get().info().origin == Origin::memory);
}

TEST_CASE("a child does not wait for a compile that a thread of its parent began" * doctest::skip(on_gpu())) {
  if (rerun_alone()) return;
  const HeldCompiler compiler;
  const Engine& engine = compiler.engine();
  auto planned = std::async(std::launch::async, [&] { return engine.plan(problem); });
  CHECK(compiler.reaches(1));
  const pid_t child = fork_to([&] { return solves(engine, engine.plan(problem), 1); });
  compiler.release();
  CHECK(status_of(child) == 0);
  CHECK(solves(engine, planned.get(), 1));
}
