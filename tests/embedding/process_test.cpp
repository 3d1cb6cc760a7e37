#include <doctest/doctest.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <future>

#include "device.hpp"
#include "nvrtc_compiler.hpp"
#include "support.hpp"

using namespace shoal;
using namespace shoal::test;

namespace {

constexpr Gesv problem{.n = 1};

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

bool driver_is_mapped() { return read_file("/proc/self/maps").find("/libcuda.so") != std::string::npos; }

void compile_for_a_named_architecture() {
  const generator::Problem checked = generator::make_problem(problem);
  const generator::Target target{.sm = 90};
  const generator::Source source = generator::emit(checked, generator::choose(checked, target).config);
  REQUIRE_FALSE(detail::nvrtc::compile(source, target).bytes.empty());
}

}  // namespace

TEST_CASE("loading the library, solving on the host and compiling for a named card leave the driver closed") {
  if (rerun_alone("LD_LIBRARY_PATH='" + fake_driver().parent_path().string() + "':\"$LD_LIBRARY_PATH\""))
    return;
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

TEST_CASE("exit waits for what is being prepared") {
  if (rerun_alone()) return;
  static const Engine engine(isolated(device()));
  std::atexit([] {
    if (engine.counters().compiled == 2) return;
    std::fputs("exit went on while kernels were being compiled\n", stderr);
    _exit(1);
  });
  engine.prepare(problem);
  engine.prepare(Gesv{.n = 2});
  std::exit(0);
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
