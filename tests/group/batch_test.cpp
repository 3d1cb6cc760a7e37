// A batch on a group, against the same plan on one device and against LAPACK.
#include <doctest/doctest.h>

#include <algorithm>
#include <future>

#include "any_call.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "problem/text.hpp"
#include "rig.hpp"
#include "support.hpp"

namespace shoal::test {
namespace {

constexpr std::string_view plain = "gesv f64 n=3";

}  // namespace

TEST_CASE("a group gives one device's bits, whatever the layouts, the memories, the members and the cap") {
  // Each family's program does the same with its own samples.
  for (const std::string_view text :
       Texts{plain, "gesv c64 n=2 nrhs=2 keep_factors a=row-major:3 b=pointers:4",
             "getrs f32 n=4 nrhs=2 a=shared:5 b=interleaved", "getrf f64 n=2 a=column-major:40"}) {
    const Plan plan = the_engine().plan(text);
    Random random(text);
    for (int round = 0; round < (on_gpu() ? 8 : 16); ++round) {
      const auto cap = random.pick<std::optional<Size>>({{}, 2600, 7000, 12000});
      const Rig rig(random.pick<std::size_t>({1, 2, 3, 4}), cap, round);
      CAPTURE(round);
      // The second call meets what the first left in the buffers.
      for (const Size batch : {random.between(40, 150), random.between(1, 20)}) {
        check_like_one_device(rig, plan, AnyCall(generator::parse_problem(text), batch, random),
                              [&] { return random.pick(everywhere); });
      }
    }
  }
}

TEST_CASE("a batch far larger than the cap streams through, from each kind of memory") {
  Random random("streaming");
  const AnyCall call(generator::parse_problem(plain), on_gpu() ? 100'001 : 601, random);
  for (const Where where : everywhere) {
    // Whatever strides were drawn, a member's b and info alone exceed the cap.
    const Rig rig(2, on_gpu() ? 1 << 20 : 8000);
    check_like_one_device(rig, the_engine().plan(plain), call, [&] { return where; });
    INFO(call.text());
    const std::size_t guest = where == Where::first_member ? 1 : 0;
    CHECK(rig.watch(guest).launches > 1);
    if (where != Where::pageable && where != Where::pinned) CHECK(rig.watch(1 - guest).launches == 1);
  }
}

TEST_CASE("an uneven split, and one with more members than systems, agree with LAPACK") {
  constexpr Size n = 3;
  const Plan plan = the_engine().plan(plain);
  const Group group({.devices = std::vector(4, device())});
  Random random("lapack");
  for (const Size batch : {1, 3, 4, 23}) {
    std::vector<double> a(batch * n * n);
    std::vector<double> b(batch * n);
    for (auto* values : {&a, &b}) std::ranges::generate(*values, [&] { return random.real(); });
    std::fill_n(a.end() - n, n, 0);
    std::vector<double> x = b;
    std::vector<std::int32_t> info(batch, -1);
    std::int32_t failures = 0;
    group.run(plan, {.batch = batch,
                     .a = a.data(),
                     .b = x.data(),
                     .x = x.data(),
                     .info = info.data(),
                     .failures = &failures});

    const auto matrix = [&](const std::vector<double>& values, Size k, Size columns) {
      Matrix one(n, columns);
      std::copy_n(&values[k * n * columns], n * columns, one.values().begin());
      return one;
    };
    for (Size k = 0; k < batch; ++k) CHECK(info[k] == lapack::getrf(Type::f64, matrix(a, k, n)).info);
    for (Size k = 0; k < batch - 1; ++k)
      CHECK(solve_ratio(Type::f64, matrix(a, k, n), matrix(x, k, 1), matrix(b, k, 1)) < ratio_limit);
    CHECK(matrix(x, batch - 1, 1) == matrix(b, batch - 1, 1));
    CHECK(failures == 1);
  }
}

TEST_CASE("a pointer array may lead to several GPUs, but not to a GPU and the host") {
  const Plan plan = the_engine().plan("gemv f64 n=1 a=pointers");
  const Rig rig(2);
  // Large enough that no two start close together.
  const Bytes twos = bytes_of(std::vector<double>(1 << 19, 2));
  const auto first = rig.place(twos, Where::first_member);
  const std::vector<double> x{1, 2, 3, 4};
  std::vector<double> y(4);
  const auto run = [&](Where where) {
    const auto other = rig.place(twos, where);
    const auto table = rig.place(bytes_of(std::vector{first.get(), other.get(), first.get(), other.get()}),
                                 Where::first_member);
    rig->run(
        plan,
        {.batch = 4, .a = reinterpret_cast<const double* const*>(table.get()), .x = x.data(), .y = y.data()});
  };
  run(Where::last_member);
  CHECK(y == std::vector<double>{2, 4, 6, 8});
  // Each system's x and y, and its matrix with a pointer to the copy.
  CHECK(rig.watch(0).copied >= 2 * 4 * 8);
  check_refused({"systems 0 and 1", "host"}, [&] { run(Where::pinned); });
}

TEST_CASE("only what must travel does: a shared matrix once, and no output that is not read") {
  constexpr Size batch = 200;
  const Plan plan = the_engine().plan("getrs f32 n=4 nrhs=2 a=shared:5 b=interleaved");
  const std::vector<float> a(19, 1);
  const std::vector<std::int32_t> pivots{1, 2, 3, 4};
  const std::vector<float> b(batch * 8, 1);
  std::vector<float> x(b.size());
  // Each slot then holds eight systems.
  const Rig rig(1, 8 * 256);
  rig->run(plan, {.batch = batch, .a = a.data(), .pivots = pivots.data(), .b = b.data(), .x = x.data()});
  CHECK(rig.watch(0).launches == batch / 8);
  CHECK(rig.copied() == 4 * (19 + 4 + 2 * 8 * batch));
}

TEST_CASE("members plan for themselves what was planned for another device") {
  if (!on_gpu() && rerun_alone(with_fake_driver())) return;
  const Plan plan = Engine({.device = on_gpu() ? Device::host() : Device::cuda()}).plan(plain);
  int kernels = 0;
  const Group group(
      {.devices = {device(), device()}, .engine = {.log = [&](std::string_view) { ++kernels; }}});
  for (const int seed : {0, 1}) {
    const Systems systems(3, seed);
    std::vector<double> x(systems.x.size());
    group.run(plan, {.batch = Systems::batch, .a = systems.a.data(), .b = systems.b.data(), .x = x.data()});
    CHECK(systems.solved_by(x));
  }
  CHECK(kernels == 1);
}

TEST_CASE("an empty batch or problem succeeds, and clears info as one device does") {
  const Rig rig(3);
  rig->run(the_engine().plan(plain), {});
  CHECK(rig.watch(0).calls == 0);
  std::vector<std::int32_t> info(5, 9);
  rig->run(the_engine().plan(Gesv{.n = 0}), {.batch = 4, .info = info.data()});
  CHECK(info == std::vector<std::int32_t>{0, 0, 0, 0, 9});
}

TEST_CASE("bad devices, caps and arguments are refused before any work") {
  check_refused({"memory_cap is 0"}, [] { return Group({.devices = {device()}, .memory_cap = 0}); });
  check_refused({"one kind"}, [] { return Group({.devices = {Device::host(), Device::cuda(0)}}); });
  if (on_gpu()) check_refused({"no GPU 99"}, [] { return Group({.devices = {device(), Device::cuda(99)}}); });

  const Plan plan = the_engine().plan(plain);
  const Systems systems(3, 0);
  std::vector<double> x(systems.x.size());
  const Arguments good{.batch = Systems::batch, .a = systems.a.data(), .b = systems.b.data(), .x = x.data()};
  const Rig rig(2, 767);
  check_refused({"memory_cap is 767", "gesv f64 n=3", "needs 768"}, [&] { rig->run(plan, good); });
  check_refused({"x is null"}, [&] { rig->run(plan, {.batch = 1, .a = good.a, .b = good.b}); });
  check_refused({"batch is -1"}, [&] { rig->run(plan, {.batch = -1}); });
  check_refused({"no member 2"}, [&] { return rig->route(0, 2); });

  std::array<std::complex<float>, 24> values{};
  std::array<std::int32_t, 6> integers{};
  const std::array b = {values.data(), &values[8]};
  const std::array partly_b = {&values[16], &values[8]};
  std::array<std::complex<float>, 12> a{};
  check_refused({"system 1", "in place"}, [&] {
    rig->run(the_engine().plan("gesv c64 n=2 nrhs=2 keep_factors a=row-major:3 b=pointers:4"),
             {.batch = 2,
              .a = a.data(),
              .pivots = integers.data(),
              .b = b.data(),
              .x = partly_b.data(),
              .info = &integers[4]});
  });
  CHECK(rig.watch(0).calls + rig.watch(1).calls == 0);

  Rig(2, 768)->run(plan, good);
  CHECK(systems.solved_by(x));
}

TEST_CASE("a plan's workspace counts against the cap" * doctest::skip(!on_gpu())) {
  constexpr std::string_view large = "gesv f64 n=200";
  const Plan plan = the_engine().plan(large);
  const Size workspace = plan.info().workspace_bytes;
  REQUIRE(workspace > 0);
  Random random("workspace");
  const AnyCall call(generator::parse_problem(large), 9, random);
  const Rig tight(2, workspace);
  check_refused({"the plan's workspace"}, [&] {
    call.outcome(
        tight, [] { return Where::pageable; },
        [&](const Arguments& arguments) { tight->run(plan, arguments); });
  });
  const Rig rig(2, workspace + (1 << 20));
  check_like_one_device(rig, plan, call, [] { return Where::pageable; });
  CHECK(rig.watch(1).most_held <= 1 << 20);
}

TEST_CASE("threads may share a group, which keeps its buffers between their calls") {
  const Plan plan = the_engine().plan(plain);
  const Rig rig(2, 4000, 6);
  const auto solve = [&](int seed) {
    const Systems systems(3, seed);
    std::vector<double> x(systems.x.size());
    rig->run(plan, {.batch = Systems::batch, .a = systems.a.data(), .b = systems.b.data(), .x = x.data()});
    return systems.solved_by(x);
  };
  CHECK(solve(0));
  const Size held = rig.watch(0).held;
  CHECK(held > 0);
  std::array<std::future<bool>, 4> others;
  for (int i = 0; i < std::ssize(others); ++i) others[i] = std::async(std::launch::async, solve, i + 1);
  for (auto& other : others) CHECK(other.get());
  CHECK(rig.watch(0).most_held == held);
}

}  // namespace shoal::test
