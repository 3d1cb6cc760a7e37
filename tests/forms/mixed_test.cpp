#include <doctest/doctest.h>

#include <set>
#include <string>

#include "device.hpp"
#include "errors.hpp"
#include "kernel.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using OrderList = std::vector<std::int32_t>;
using Offsets = std::vector<std::int64_t>;

TEST_CASE("48 kernels serve every order, and none pads a system by a quarter of its order") {
  std::set<std::string> sources;
  for (const Problem& problem : generator::parse_problems("gesv f64 n=1..512 mixed")) {
    const Problem work = *generator::work_of(problem);
    CHECK((work.n() >= problem.n() && 4 * work.n() < 5 * problem.n()));
    sources.insert(generator::emit(work, generator::choose(work, target()).config).text);
  }
  CHECK(sources.size() == 48);
}

TEST_CASE("a bad mixed batch is refused before anything is compiled, naming the system") {
  const Engine fresh({.device = device()});
  const auto check = [&](const std::vector<std::string>& parts, const Descriptor& problem,
                         const OrderList& orders, const Offsets& matrices = {}, const Offsets& sides = {}) {
    check_refused(parts, [&] { static_cast<void>(fresh.plan(problem, {orders, matrices, sides})); });
  };
  check({"in system 2", "513", "cuSOLVER"}, Gesv{}, {3, 4, 513, 600});
  check({"in system 1", "-1"}, Getrf{}, {3, -1});
  check({"in system 1", "leading dimension of a is 4"}, Getrf{.a = Layout::column_major(4)}, {4, 5});
  check({"in system 0", "algorithm=registers"}, Getrs{.algorithm = Algorithm::registers}, {33});
  check({"leave n at 0"}, Gesv{.n = 3}, {3});
  check({"matrix_offsets has 1 entries", "2 orders"}, Gesv{}, {3, 4}, {0});
  check({"in system 1", "negative"}, Gesv{}, {3, 4}, {0, -9});
  check({"in system 1", "overflows"}, Gesv{}, {3, 4}, {0, INT64_MAX});
  check({"systems 1 and 0", "share elements"}, Getrf{}, {3, 4}, {15, 0});
  check({"systems 0 and 1", "side_offsets"}, Gesv{}, {3, 4}, {0, 0}, {0, 2});
  check({"side_offsets is given"}, Inverse{}, {3}, {}, {0});
  check({"matrix_offsets is given", "pointers"}, Getrf{.a = Layout::pointers()}, {3}, {0});
  check({"b is interleaved"}, Gesv{.b = Layout::interleaved()}, {3});
  check({"needs the layout of b"}, Gesv{.x = Layout::row_major()}, {3});
  check({"c has the offsets of a"}, Gemm{.c = Layout::row_major()}, {3});
  check({"square"}, Gemv{.m = 4}, {3});
  check({"systems 0 and 1", "side_offsets"}, Trsm{.nrhs = 2, .side = Side::right}, {3, 4}, {}, {0, 5});
  check({"gels takes no batch of mixed orders"}, Gels{}, {3});
  check_refused({"with its orders"}, [&] { static_cast<void>(fresh.plan("gesv f64 n=3 mixed")); });
  CHECK(fresh.counters().compiled + fresh.counters().disk_hits == 0);
}

TEST_CASE("a mixed plan solves in place, counts failures, and takes only its own batch") {
  const Plan plan = engine().plan(Gesv{}, {.orders = OrderList{3, 0, 3}});
  std::vector<double> entries(18, 0);
  entries[0] = entries[4] = entries[8] = 2;
  const Buffer<double> a(engine(), entries);
  Buffer<double> b(engine(), std::vector<double>{2, 4, 6, 7, 8, 9});
  Buffer<std::int32_t> counts(engine(), OrderList{9, 9, 9, 0});
  Arguments arguments{.batch = 3,
                      .a = a.data(),
                      .b = b.data(),
                      .x = b.data(),
                      .info = counts.data(),
                      .failures = counts.data() + 3};
  plan.run(arguments);
  CHECK(b.to_vector() == std::vector<double>{1, 2, 3, 7, 8, 9});
  CHECK(counts.to_vector() == OrderList{0, 0, 1, 1});
  CHECK(plan.info().workspace_bytes == 3 * 3 * 8);

  check_refused({"a group cannot split"}, [&] { Group({.devices = {device()}}).run(plan, arguments); });
  arguments.a = {a.data(), 9};
  check_refused({"a has a stride"}, [&] { plan.run(arguments); });
  arguments.batch = 2;
  check_refused({"batch is 2", "3 systems"}, [&] { plan.run(arguments); });
  CHECK_NOTHROW(engine().plan(Gesv{}, {}).run({}));
}

TEST_CASE("the identity that pads a system has no part in its rcond") {
  const OrderList orders{33, 0, 35};
  std::vector<double> entries;
  for (const auto& [n, size] : {std::pair{33, 0x1p-30}, {35, 0x1p30}}) {
    for (int e = 0; e < n * n; ++e) entries.push_back(e == 0 ? size / 4 : e % (n + 1) == 0 ? size : 0);
  }
  Buffer<double> a(engine(), entries);
  Buffer<std::int32_t> pivots(engine(), 68);
  Buffer<double> rcond(engine(), 3);
  engine()
      .plan("getrf f64 rcond", {.orders = orders})
      .run({.batch = 3, .a = a.data(), .pivots = pivots.data(), .rcond = rcond.data()});
  CHECK(rcond.to_vector() == std::vector{0.25, 1., 0.25});
}

}  // namespace
}  // namespace shoal::test
