#include <doctest/doctest.h>

#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "all.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "device.hpp"
#include "emit/emit.hpp"
#include "errors.hpp"
#include "plan/engine_access.hpp"
#include "support.hpp"
#include "tuning/decide.hpp"

namespace shoal::test {
namespace {

using Ints = std::vector<int>;

TEST_CASE("a buffer holds what was copied to it, from its start") {
  const Engine engine({.device = device()});
  Buffer buffer(engine, Ints{1, 2, 3, 4});
  buffer.upload(Ints{8, 9});
  CHECK(buffer.to_vector() == Ints{8, 9, 3, 4});
  Ints first(3);
  buffer.download(first);
  CHECK(first == Ints{8, 9, 3});

  Ints longer(5);
  check_refused({"20 bytes", "buffer of 16"}, [&] { buffer.upload(longer); });
  check_refused({"20 bytes", "buffer of 16"}, [&] { buffer.download(longer); });
  CHECK(buffer.to_vector() == Ints{8, 9, 3, 4});
}

TEST_CASE("a buffer may be empty, and a move passes on its memory") {
  const Engine engine({.device = device()});
  Buffer<int> buffer(engine, 0);
  CHECK(buffer.data() == nullptr);
  CHECK(buffer.to_vector().empty());
  Buffer source(engine, Ints{1, 2});
  const int* memory = source.data();
  buffer = std::move(source);
  CHECK(buffer.data() == memory);
  CHECK(buffer.to_vector() == Ints{1, 2});
}

TEST_CASE("a text gives its own plan or refusal each time, though its storage is used again") {
  const Engine engine({.device = device()});
  std::string text;
  for (int time = 0; time < 2; ++time) {
    text = "gesv f64 n=1";
    CHECK(engine.plan(text).info().problem == "gesv f64 n=1");
    text = "gesv f32 n=1";
    CHECK(engine.plan(text).info().problem == "gesv f32 n=1");
    text = "gesv f16 n=1";
    check_refused({"unknown type 'f16'"}, [&] { static_cast<void>(engine.plan(text)); });
  }
}

TEST_CASE("a buffer that cannot exist is an error that gives its size") {
  if (rerun_alone("ASAN_OPTIONS=\"$ASAN_OPTIONS:allocator_may_return_null=1\" "
                  "TSAN_OPTIONS=allocator_may_return_null=1"))
    return;
  const Engine engine({.device = device()});
  check_refused({"overflows"}, [&] { const Buffer<double> wraps_to_8(engine, SIZE_MAX / 8 + 2); });
  check_error(Error::Kind::out_of_memory, {"1152921504606846976 bytes"},
              [&] { const Buffer<char> huge(engine, std::size_t{1} << 60); });
}

TEST_CASE("a pair of reals named x and y is a complex element, as cuComplex is") {
  struct Single {
    float x, y;
  };
  struct alignas(16) Double {
    double x, y;
  };
  const Engine engine({.device = device()});
  const Plan plan = engine.plan(Gesv{.type = Type::c64, .n = 1});
  const Buffer a(engine, std::vector<Single>{{0, 2}});
  const Buffer b(engine, std::vector<Single>{{4, 6}});
  Buffer<Single> x(engine, 1);
  plan.run({.batch = 1, .a = a.data(), .b = b.data(), .x = x.data()});
  CHECK(x.to_vector()[0].x == 3);
  CHECK(x.to_vector()[0].y == -2);
  const Buffer<Double> wide(engine, 1);
  check_refused({"a points to c128", "needs c64"},
                [&] { plan.run({.batch = 1, .a = wide.data(), .b = b.data(), .x = x.data()}); });
}

TEST_CASE("a plan says what it is, and whether it came from the compiler, memory or disk") {
  const Scratch cache;
  const Gesv problem{.n = 2, .algorithm = Algorithm::registers};
  const Engine first(isolated(device(), cache.path()));
  const PlanInfo info = first.plan(problem).info();
  const generator::Problem checked = generator::make_problem(problem);
  const generator::Config config = generator::decide(checked, detail::EngineAccess::target(first)).config;
  CHECK(info.problem == "gesv f64 n=2 algorithm=registers");
  CHECK(info.kernel == "shoal_gesv_f64_n2");
  CHECK(info.algorithm == Algorithm::registers);
  CHECK(info.lanes == generator::mapping_of(config).lanes);
  CHECK(info.threads == generator::mapping_of(config).threads);
  CHECK(info.shared_bytes == generator::emit(checked, config).shared_bytes);
  CHECK((info.registers > 0) == on_gpu());
  CHECK(info.origin == Origin::compiler);
  CHECK(Engine(first).plan(info.problem).info().origin == Origin::memory);

  const Engine second(isolated(device(), cache.path()));
  const Plan read = second.plan(problem);
  CHECK(read.info().origin == Origin::disk);
  CHECK(solves(second, read, 2));
  const auto counts = [](const Counters& c) {
    return std::vector{c.compiled, c.memory_hits, c.disk_hits, c.unstored};
  };
  CHECK(counts(first.counters()) == std::vector<std::int64_t>{1, 1, 0, 0});
  CHECK(counts(second.counters()) == std::vector<std::int64_t>{0, 0, 1, 0});
}

TEST_CASE("an empty problem has no kernel") {
  const Engine engine(isolated(device()));
  const PlanInfo info = engine.plan(Getrf{.n = 0}).info();
  CHECK(info.problem == "getrf f64 n=0");
  CHECK(info.kernel.empty());
  CHECK(info.threads == 0);
  CHECK(engine.counters().compiled == 0);
}

TEST_CASE("a plan and buffers outlive their engines") {
  const auto engine = [] { return Engine({.device = device()}); };
  const Plan plan = engine().plan(Gesv{.n = 1});
  const Systems systems(1, 0);
  const Buffer a(engine(), systems.a);
  const Buffer b(engine(), systems.b);
  Buffer<double> x(engine(), systems.x.size());
  plan.run({.batch = Systems::batch, .a = a.data(), .b = b.data(), .x = x.data()});
  CHECK(systems.solved_by(x.to_vector()));
}

TEST_CASE("with no driver, the error says what to install") {
  // The loader stops at the first file of the name, so this hides a real driver.
  const Scratch folder;
  folder.write("libcuda.so.1", "");
  if (rerun_alone("LD_LIBRARY_PATH='" + folder.path().string() + "':\"$LD_LIBRARY_PATH\"")) return;
  check_error(Error::Kind::unavailable, {"libcuda.so.1", "Install the driver", "host back end"},
              [] { const Engine engine; });
  CHECK(Device::cuda_count() == 0);
}

TEST_CASE("a GPU that does not exist is refused, with the number that do") {
  if (rerun_alone("LD_LIBRARY_PATH='" + fake_driver().parent_path().string() + "':\"$LD_LIBRARY_PATH\""))
    return;
  for (const int ordinal : {-1, 1}) {
    check_refused({"no GPU " + std::to_string(ordinal), "shows 1"},
                  [&] { const Engine engine({.device = Device::cuda(ordinal)}); });
  }
}

TEST_CASE("with no NVRTC, or another library in its place, the error says what to install") {
  if (rerun_alone("SHOAL_NVRTC=absent.so")) return;
  check_error(Error::Kind::unavailable, {"absent.so", "CUDA toolkit", "pip install"},
              [] { detail::nvrtc::version(); });
  setenv("SHOAL_NVRTC", "libm.so.6", 1);
  check_error(Error::Kind::unavailable, {"libm.so.6 has no nvrtcVersion", "CUDA toolkit", "SHOAL_NVRTC"},
              [] { detail::nvrtc::version(); });
}

TEST_CASE("with no host compiler, the error says what to install") {
  if (rerun_alone("SHOAL_HOST_CXX=absent-c++")) return;
  const Engine engine(isolated(Device::host()));
  check_error(Error::Kind::unavailable, {"'absent-c++'", "Install g++", "SHOAL_HOST_CXX"},
              [&] { std::ignore = engine.plan(Gesv{.n = 1}); });
}

}  // namespace
}  // namespace shoal::test
