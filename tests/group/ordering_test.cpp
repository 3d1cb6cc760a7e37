// Each wait that a group makes is needed, and a failure anywhere leaves nothing behind.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "cuda/cuda_driver.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "group/pipeline.hpp"
#include "rig.hpp"
#include "skip.hpp"
#include "support.hpp"

namespace shoal::test {
namespace {

// Seven chunks of the systems on one member.
constexpr Size streaming_cap = 3840;

bool solves_them(const Rig& rig, const Systems& systems, const void* b, Stream stream = {}) {
  std::vector<double> x(systems.x.size());
  rig->run(
      the_engine().plan(Gesv{.n = 3}),
      {.batch = Systems::batch, .a = systems.a.data(), .b = static_cast<const double*>(b), .x = x.data()},
      stream);
  return systems.solved_by(x);
}

// The caller's stream has yet to write b. On the GPU one of the queues is slow; on the host they run in one
// of the simulator's orders.
bool stays_right(std::optional<Wait> omitted, int order, std::size_t members, bool default_stream = false) {
  const Rig rig(members, streaming_cap, order);
  const Systems earlier(3, order);
  const Systems systems(3, order + 100);
  const auto b = rig.place(bytes_of(earlier.b), Where::pinned);
  const auto later_b = rig.place(bytes_of(systems.b), Where::first_member);
  const std::size_t bytes = systems.b.size() * sizeof(double);
  // This leaves another batch's numbers in the buffers, and nothing to load or allocate, which might wait.
  CHECK(solves_them(rig, earlier, b.get()));
  rig.watch(0).omitted = omitted;

  if (!on_gpu()) {
    rig.machine().callers_work = [&] { std::memcpy(b.get(), later_b.get(), bytes); };
    return solves_them(rig, systems, b.get());
  }
  const detail::Driver& driver = detail::Driver::get();
  the_engine().synchronize();
  CUstream stream = nullptr;
  if (!default_stream) driver.check(driver.create_stream(&stream, CU_STREAM_NON_BLOCKING), "making a stream");
  if (omitted != Wait::for_caller) rig.watch(members - 1).slow = static_cast<group::Queue>(order % 3);
  pause(stream);
  driver.check(driver.copy_to_host(b.get(), detail::address_of(later_b.get()), bytes, stream), "writing b");
  const bool right = solves_them(rig, systems, b.get(), stream);
  the_engine().synchronize(stream);
  if (!default_stream) driver.destroy_stream(stream);
  return right;
}

int orders() { return on_gpu() ? 3 : 9; }

bool skips_under_sanitizer(const std::string& reason) {
  if (read_file("/proc/self/maps").find("libsanitizer-") == std::string::npos) return false;
  skip("compute-sanitizer " + reason);
  return true;
}

}  // namespace

TEST_CASE("results follow the caller's stream and are right, in whatever order the queues run") {
  for (const std::size_t members : {1, 2, 4}) {
    for (int order = 0; order < orders(); ++order) {
      CAPTURE(members);
      CAPTURE(order);
      CHECK(stays_right({}, order, members, order == 1));
    }
  }
}

TEST_CASE("with any one kind of wait taken out, that test fails") {
  if (skips_under_sanitizer("waits for each kernel itself")) return;
  for (const Wait wait : {Wait::for_caller, Wait::work_for_loads, Wait::stores_for_work, Wait::for_first_slot,
                          Wait::for_results}) {
    bool noticed = false;
    for (int order = 0; order < 6 && !noticed; ++order) noticed = !stays_right(wait, order, 1);
    CHECK_MESSAGE(noticed, "nothing failed without wait ", static_cast<int>(wait));
  }
}

TEST_CASE("a stream that is being captured is refused, and its capture goes on" * doctest::skip(!on_gpu())) {
  const Rig rig(2);
  const Systems systems(3, 0);
  CHECK(solves_them(rig, systems, systems.b.data()));
  const detail::Driver& driver = detail::Driver::get();
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  driver.check(driver.create_stream(&stream, CU_STREAM_NON_BLOCKING), "making a stream");
  const auto begin =
      reinterpret_cast<PFN_cuStreamBeginCapture_v10010>(driver_entry("cuStreamBeginCapture_v2"));
  const auto end = reinterpret_cast<PFN_cuStreamEndCapture_v10000>(driver_entry("cuStreamEndCapture"));
  REQUIRE(begin(stream, CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_SUCCESS);
  check_refused({"captured"}, [&] { solves_them(rig, systems, systems.b.data(), stream); });
  REQUIRE(end(stream, &graph) == CUDA_SUCCESS);
  reinterpret_cast<PFN_cuGraphDestroy_v10000>(driver_entry("cuGraphDestroy"))(graph);
  driver.destroy_stream(stream);
}

TEST_CASE("after a device reset a group says so, and a new one works" * doctest::skip(!on_gpu())) {
  if (skips_under_sanitizer("counts a question about a lost context as an error") || rerun_alone()) return;
  const Systems systems(3, 0);
  const Rig before(1);
  CHECK(solves_them(before, systems, systems.b.data()));
  const auto reset =
      reinterpret_cast<PFN_cuDevicePrimaryCtxReset_v11000>(driver_entry("cuDevicePrimaryCtxReset_v2"));
  REQUIRE(reset(0) == CUDA_SUCCESS);
  check_error(Error::Kind::device, {"has been reset"},
              [&] { solves_them(before, systems, systems.b.data()); });
  CHECK(solves_them(Rig(1), systems, systems.b.data()));
}

TEST_CASE("threads that share the packing of a large chunk move each entry, and no padding") {
  constexpr Size words = 3'000'003;
  std::vector<std::int32_t> from(words);
  std::iota(from.begin(), from.end(), 1);
  const auto port = group::make_host_port(Engine({.device = Device::host()}));
  for (const Size ld : {1000, 1001}) {
    const Size runs = words / 1001;
    const Size bytes = runs * 4000;
    std::vector<std::int32_t> to(words);
    const auto device = port->allocate(bytes);
    const auto twin = port->allocate_pinned(bytes);
    const auto transfer = [&](std::vector<std::int32_t>& home) {
      const group::Box box{
          .home = reinterpret_cast<std::byte*>(home.data()), .width = 4000, .inner = {runs, 4 * ld, 4000}};
      return group::Transfer{device.get(), {box}, {.home = twin.get(), .width = bytes}};
    };
    const auto step = [&](Size /*index*/) {
      return group::Step{{transfer(from)}, [](Stream) {}, {transfer(to)}};
    };
    run_schedule(*port, {.steps = 1, .step = step, .copying_threads = 5}, false);
    std::vector<std::int32_t> expected(words);
    for (Size run = 0; run < runs; ++run) std::copy_n(&from[run * ld], 1000, &expected[run * ld]);
    CHECK((to == expected));
  }
}

TEST_CASE("wherever a member fails, the others are drained, all memory is freed and the member is named") {
  const Systems systems(3, 0);
  const Rig rig(3, 2304, 7);
  const auto b = rig.place(bytes_of(systems.b), Where::first_member);
  CHECK(solves_them(rig, systems, b.get()));
  const int calls = rig.watch(1).calls;
  REQUIRE(calls > 12);
  // The first call counted had to allocate, as each does after a failure.
  for (int call = calls - 3; call >= 0; call -= call > 12 ? 5 : 1) {
    CAPTURE(call);
    rig.watch(1).failing_call = rig.watch(1).calls + call;
    check_error(Error::Kind::device, {on_gpu() ? "member 1 (cuda:0)" : "member 1 (host)", "a planted fault"},
                [&] { solves_them(rig, systems, b.get()); });
    rig.check_tidy();
    for (std::size_t member = 0; member < 3; ++member)
      CHECK(rig.watch(member).held + rig.watch(member).pinned == 0);
  }
  CHECK(rig.read(b.get(), systems.b.size() * sizeof(double)) == bytes_of(systems.b));
  CHECK(solves_them(rig, systems, b.get()));
}

}  // namespace shoal::test
