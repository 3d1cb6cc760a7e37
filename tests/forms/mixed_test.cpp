#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "device.hpp"
#include "errors.hpp"
#include "mixed_launch.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using OrderList = std::vector<std::int32_t>;
using Offsets = std::vector<std::int64_t>;

struct Mix {
  std::string text;
  OrderList on_host;
  OrderList more_on_gpu;
};

// Small orders come often enough to fill a block.
OrderList shuffled(const OrderList& distinct, Random& random) {
  OrderList all;
  for (const std::int32_t order : distinct)
    all.insert(all.end(), order <= 4 ? 131 : order <= 12 ? 35 : order <= 32 ? 5 : 2, order);
  OrderList orders;
  for (const Index k : random.permutation(std::ssize(all))) orders.push_back(all[k]);
  return orders;
}

TEST_CASE("each system of a mixed batch gets its own answer, in the caller's order") {
  OrderList every(65);
  std::iota(every.begin(), every.end(), 0);
  every.insert(every.end(), {89, 125, 130});
  const std::vector<Mix> mixes{
      {"gesv f64", {0, 3, 14, 33, 38, 40}, every},
      {"gesv c64 nrhs=2 keep_factors a=row-major b=row-major", {5, 35}, {1, 2, 9, 17, 32, 70, 170}},
      {"gesv f32 nrhs=7 keep_factors shifted masked a=pointers b=pointers", {0, 37}, {1, 4, 13, 26, 50}},
      {"getrf f32 a=column-major:40", {34, 39}, {1, 6, 20, 40}},
      {"getrf c128", {}, {2, 11, 22, 47, 129}},
      {"getrs c128 op=adjoint", {36}, {0, 1, 7, 19, 32, 100}},
      {"getrs f64 nrhs=5 b=row-major", {}, {3, 16, 31, 41, 200}},
      {"inverse f64 a=pointers", {4, 33}, {0, 1, 12, 29, 54, 150}},
      {"inverse f32 shifted", {}, {2, 8, 44}},
      {"getri c64", {}, {3, 18, 35, 140}},
      {"det f64 logarithm", {}, {2, 21, 45}},
      {"posv c128 keep_factors", {34}, {0, 3, 15, 32, 60, 131}},
      {"potrf f32 triangle=upper a=row-major", {}, {5, 24, 43}},
      {"potrs f64", {}, {4, 30, 42, 90}}};
  for (const Mix& mix : mixes) {
    CAPTURE(mix.text);
    std::set<std::int32_t> distinct(mix.on_host.begin(), mix.on_host.end());
    if (on_gpu()) distinct.insert(mix.more_on_gpu.begin(), mix.more_on_gpu.end());
    if (distinct.empty()) continue;
    const Problem problem = generator::parse_problem(mix.text + " n=0 mixed");
    Random random(mix.text);
    for (const std::int64_t max_blocks : {1, INT32_MAX}) {
      for (const Engine& planner : engines(max_blocks))
        CHECK_NOTHROW(
            verify_mixed(planner, problem, shuffled({distinct.begin(), distinct.end()}, random), random));
    }
  }
}

TEST_CASE("48 kernels serve every order, and none pads a system by a quarter of its order") {
  std::set<std::string> sources;
  for (const Problem& problem : generator::parse_problems("gesv f64 n=1..512 mixed")) {
    const Problem work = *generator::work_of(problem);
    CHECK((work.n >= problem.n && 4 * work.n < 5 * problem.n));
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
  check({"no rcond"}, Gesv{.rcond = true}, {3});
  check({"gels takes no batch of mixed orders"}, Gels{}, {3});
  check_refused({"with a descriptor and its orders"},
                [&] { static_cast<void>(fresh.plan("gesv f64 n=3 mixed")); });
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

}  // namespace
}  // namespace shoal::test
