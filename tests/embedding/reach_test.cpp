// Operands that the GPU cannot reach, as the fake driver describes memory.
#include <doctest/doctest.h>

#include <array>
#include <future>
#include <optional>

#include "errors.hpp"
#include "fake_driver.hpp"

namespace shoal::test {
namespace {

struct TwoSystems {
  void refuses(const std::vector<std::string>& parts, const Arguments& arguments, Stream stream = {}) const {
    const std::size_t before = FakeDriver::launches.size();
    check_refused(parts, [&] { plan.run(arguments, stream); });
    CHECK(FakeDriver::launches.size() == before);
  }

  void accepts(const Arguments& arguments, Stream stream = {}) const {
    const std::size_t before = FakeDriver::launches.size();
    plan.run(arguments, stream);
    CHECK(FakeDriver::launches.size() == before + 1);
  }

  [[nodiscard]] Arguments with_x(double* x) const {
    Arguments arguments = good;
    arguments.x = x;
    return arguments;
  }

  FakeDriver fake;
  Engine engine{{.device = Device::cuda(0)}};
  Plan plan = engine.plan("gesv f64 n=1 keep_factors shifted masked b=pointers x=column-major");
  Buffer<double> reals{engine, 12};
  Buffer<double*> pointers{engine, 2};
  Buffer<int> words{engine, 8};
  Arguments good{.batch = 2,
                 .a = reals.data(),
                 .pivots = words.data(),
                 .b = pointers.data(),
                 .x = reals.data() + 2,
                 .info = words.data() + 2,
                 .failures = words.data() + 4,
                 .factors = reals.data() + 4,
                 .alphas = reals.data() + 6,
                 .betas = reals.data() + 8,
                 .mask = words.data() + 6};
  std::array<double, 2> host{};
};

TEST_CASE("each operand in pageable memory is refused by name, before any launch") {
  if (rerun_alone(with_fake_driver())) return;
  TwoSystems call;
  call.accepts(call.good);
  std::array<int, 2> words{};
  std::array<double*, 2> pointers{};
  const auto check = [&](const std::string& name, auto member, auto* host) {
    Arguments arguments = call.good;
    arguments.*member = host;
    call.refuses({name + " is at 0x", "host memory"}, arguments);
    const std::size_t before = FakeDriver::launches.size();
    check_refused({"in batch 1: " + name + " is at"}, [&] {
      call.plan.run_all(std::array{call.good, arguments});
    });
    CHECK(FakeDriver::launches.size() == before);
  };
  check("a", &Arguments::a, call.host.data());
  check("pivots", &Arguments::pivots, words.data());
  check("b", &Arguments::b, pointers.data());
  check("x", &Arguments::x, call.host.data());
  check("info", &Arguments::info, words.data());
  check("failures", &Arguments::failures, words.data());
  check("factors", &Arguments::factors, call.host.data());
  check("alphas", &Arguments::alphas, call.host.data());
  check("betas", &Arguments::betas, call.host.data());
  check("mask", &Arguments::mask, words.data());

  double* reals = call.reals.data();
  check_refused({"info is at"}, [&] { call.engine.plan(Getrf{}).run({.batch = 2, .info = words.data()}); });
  check_refused({"y is at"}, [&] {
    call.engine.plan("gemv f64 m=1 n=1").run({.batch = 1, .a = reals, .x = reals, .y = call.host.data()});
  });
  check_refused({"b is at"}, [&] {
    call.engine.plan(Gesv{}, {.orders = std::vector{2}})
        .run({.batch = 1, .a = reals, .b = call.host.data(), .x = reals + 4});
  });
}

TEST_CASE("memory is judged as it is at each run") {
  if (rerun_alone(with_fake_driver())) return;
  TwoSystems call;
  std::optional<Buffer<double>> buffer(std::in_place, call.engine, 2);
  const Arguments in_buffer = call.with_x(buffer->data());
  call.accepts(in_buffer);
  buffer.reset();
  call.refuses({"x is at", "freed"}, in_buffer);

  const Arguments on_host = call.with_x(call.host.data());
  FakeDriver::capture([&] {
    call.refuses({"x is at", "host memory"}, on_host);
    // That is all that can be seen of an allocation that the graph will make.
    call.accepts(in_buffer);
  });
  call.fake.adopt(detail::pointer_of(in_buffer.x).address, 16, false);
  call.accepts(in_buffer);

  call.fake.adopt(call.host.data(), sizeof call.host, true);
  call.accepts(on_host);
  auto* const stream = reinterpret_cast<CUstream_st*>(&call);
  std::async(std::launch::async, [&] { call.accepts(on_host, stream); }).get();
  std::async(std::launch::async, [&] { call.accepts(on_host); }).get();
}

TEST_CASE("pageable memory is accepted by a GPU that reaches it") {
  if (rerun_alone("FAKE_CUDA_PAGEABLE=1 " + with_fake_driver())) return;
  TwoSystems call;
  call.accepts(call.with_x(call.host.data()));
}

TEST_CASE("another GPU's memory is accepted only with peer access") {
  if (rerun_alone("FAKE_CUDA_PEERS=nay,nnn,nnn " + with_fake_driver())) return;
  // The thread is left in the context of this card.
  Buffer<double> beyond(Engine({.device = Device::cuda(2)}), 2);
  Buffer<double> within(Engine({.device = Device::cuda(1)}), 2);
  const TwoSystems call;
  call.accepts(call.with_x(within.data()));
  call.refuses({"x is at", "GPU 2", "peer access"}, call.with_x(beyond.data()));
}

}  // namespace
}  // namespace shoal::test
