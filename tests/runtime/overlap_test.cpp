// Operands that share memory, against a count of every byte.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include "device.hpp"
#include "errors.hpp"
#include "plan/check_arguments.hpp"
#include "plan/engine_access.hpp"
#include "plan/footprint.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using detail::Footprint;
using detail::Lattice;
using detail::overlap;

struct Arena {
  int between(int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); }

  // With a repeat for each further time that a byte is covered.
  [[nodiscard]] std::multiset<std::int64_t> bytes_of(const Footprint& at,
                                                     std::span<const Lattice> lattices) const {
    std::multiset<std::int64_t> bytes;
    const std::int64_t base = static_cast<const char*>(at.address) - memory.data();
    for (const Lattice& one : lattices) {
      for (std::int64_t run = 0; run < one.systems * one.count; ++run) {
        const std::int64_t first = one.start + run / one.count * one.stride + run % one.count * one.ld;
        for (int byte = 0; byte < one.length * at.element_bytes; ++byte)
          bytes.insert(base + first * at.element_bytes + byte);
      }
    }
    return bytes;
  }

  static bool meet(const std::multiset<std::int64_t>& one, const std::multiset<std::int64_t>& other) {
    return std::ranges::any_of(one, [&](std::int64_t byte) { return other.contains(byte); });
  }

  std::mt19937 random{1};
  std::array<char, 256> memory{};
};

TEST_CASE_FIXTURE(Arena, "two operands overlap exactly when they share a byte") {
  const auto draw = [&] {
    const int length = between(1, 3);
    return Footprint{&memory.at(between(0, 200)),
                     1 << between(0, 2),
                     {0, length, between(1, 4), length + between(0, 30), between(1, 7), between(0, 60)}};
  };
  std::array<int, 2> verdicts{};
  for (int trial = 0; trial < 30000; ++trial) {
    const Footprint one = draw();
    Footprint other = draw();
    if (trial % 2 == 0) other.element_bytes = one.element_bytes;
    if (trial % 3 == 0) other.lattice.stride = one.lattice.stride * between(1, 2);
    if (trial % 5 == 0) other.lattice.ld = one.lattice.ld + 2;
    CAPTURE(trial);
    const bool shared = meet(bytes_of(one, {&one.lattice, 1}), bytes_of(other, {&other.lattice, 1}));
    REQUIRE(overlap(one, other) == shared);
    ++verdicts.at(shared ? 1 : 0);
  }
  CHECK(std::ranges::min(verdicts) > 5000);
}

TEST_CASE_FIXTURE(
    Arena, "listed matrices overlap each other, or another operand's, exactly when they share a byte") {
  const auto draw = [&] {
    std::vector<Lattice> matrices(between(1, 5));
    const int ld = between(3, 20);
    for (Lattice& one : matrices) one = {between(0, 60), between(1, 3), between(1, 3), ld};
    if (between(0, 9) == 0) matrices.push_back(matrices.front());
    return matrices;
  };
  std::array<int, 4> verdicts{};
  for (int trial = 0; trial < 10000; ++trial) {
    CAPTURE(trial);
    const std::array given{draw(), draw()};
    const std::array ordered{detail::in_order(given[0]), detail::in_order(given[1])};
    const Footprint one{&memory.at(between(0, 40)), 2, {}, ordered[0].lattices};
    const Footprint other{&memory.at(between(0, 40)), between(1, 2), {}, ordered[1].lattices};
    const auto bytes = bytes_of(one, given[0]);
    const bool clashes = std::ranges::adjacent_find(bytes) != bytes.end();
    REQUIRE(ordered[0].clash.has_value() == clashes);
    if (const auto clash = ordered[0].clash) {
      REQUIRE(clash->first != clash->second);
      REQUIRE(
          meet(bytes_of(one, {&given[0][clash->first], 1}), bytes_of(one, {&given[0][clash->second], 1})));
    }
    const bool shared = meet(bytes, bytes_of(other, given[1]));
    REQUIRE(overlap(one, other) == shared);
    ++verdicts.at((clashes ? 2 : 0) + (shared ? 1 : 0));
  }
  CHECK(std::ranges::min(verdicts) > 200);
}

TEST_CASE_FIXTURE(Arena, "the one common element of two vast batches is found") {
  // Single numbers at these strides first meet at system 999,999,937 of one and 1,000,000,007 of the other.
  constexpr std::int64_t p = 1'000'000'007;
  constexpr std::int64_t q = 999'999'937;
  const auto meets = [&](std::int64_t systems) {
    return overlap({memory.data(), 1, {.start = p, .systems = systems, .stride = p}},
                   {memory.data(), 1, {.start = q, .systems = p, .stride = q}});
  };
  CHECK(meets(q));
  CHECK_FALSE(meets(q - 1));
}

TEST_CASE("operands that partly overlap are refused by name, in every layout") {
  std::vector<double> reals(200);
  double* a = reals.data();
  double* b = a + 100;
  auto* words = reinterpret_cast<std::int32_t*>(a + 150);
  auto** list = reinterpret_cast<double**>(b);
  const auto check = [](const char* problem, const Arguments& arguments) {
    detail::kernel_arguments(detail::Contract(generator::parse_problem(problem)), arguments);
  };
  const auto refuses = [&](const char* words_said, const char* problem, const Arguments& arguments) {
    check_refused({words_said}, [&] { check(problem, arguments); });
  };
  refuses("x overlaps b", "gesv f64 n=2", {.batch = 3, .a = a, .b = b, .x = b + 2});
  refuses("x overlaps a", "gesv f64 n=2 a=shared", {.batch = 3, .a = a, .b = b, .x = a + 3});
  refuses("b overlaps a", "posv f64 n=2 keep_factors", {.batch = 3, .a = a, .b = a + 11, .x = b});
  refuses("x overlaps b", "gesv f64 n=2 b=pointers", {.batch = 3, .a = a, .b = list, .x = list + 1});
  refuses("x overlaps b", "gesv f64 n=2 b=interleaved", {.batch = 3, .a = a, .b = {b, 6}, .x = {b + 4, 6}});
  refuses("info overlaps pivots", "getrf f64 n=2", {.batch = 3, .a = a, .pivots = words, .info = words + 5});
  refuses("failures overlaps info", "potrf f64 n=2",
          {.batch = 3, .a = a, .info = words, .failures = words + 2});
  CHECK_NOTHROW(check("gesv f64 n=2 b=interleaved", {.batch = 3, .a = a, .b = {b, 6}, .x = {b + 3, 6}}));
  CHECK_NOTHROW(check("gesv f64 n=2", {.batch = 3, .a = a, .b = a + 1, .x = b}));
}

TEST_CASE("disjoint views of one array are solved") {
  const Engine engine({.device = device()});
  // Two augmented matrices, each with a column for x.
  Buffer array(engine, std::vector<double>{2, 0, 0, 4, 2, 8, 0, 0, 1, 0, 0, 1, 3, 4, 0, 0});
  double* a = array.data();
  const std::vector<double> solved{2, 0, 0, 4, 2, 8, 1, 2, 1, 0, 0, 1, 3, 4, 3, 4};
  SUBCASE("in a uniform batch") {
    engine.plan(Gesv{.n = 2}).run({.batch = 2, .a = {a, 8}, .b = {a + 4, 8}, .x = {a + 6, 8}});
  }
  SUBCASE("in a mixed batch") {
    const std::vector<std::int64_t> offsets{0, 8};
    const Plan plan = engine.plan(Gesv{}, {std::vector{2, 2}, offsets, offsets});
    check_refused({"x overlaps b"}, [&] { plan.run({.batch = 2, .a = a, .b = a + 4, .x = a + 5}); });
    check_refused({"x overlaps a"}, [&] { plan.run({.batch = 2, .a = a, .b = a + 4, .x = a + 7}); });
    plan.run({.batch = 2, .a = a, .b = a + 4, .x = a + 6});
  }
  CHECK(array.to_vector() == solved);
}

TEST_CASE("written systems of a mixed batch may lie in each other's padding, but share no element") {
  const Engine engine({.device = device()});
  const auto plan = [&](std::int64_t second) {
    return engine.plan(Getrf{.a = Layout::column_major(4)},
                       {std::vector{2, 2}, std::vector<std::int64_t>{0, second}});
  };
  CHECK_NOTHROW(plan(2));
  for (const int second : {1, 3, 5}) check_refused({"systems", "share elements"}, [&] { plan(second); });
}

TEST_CASE("products that run_all is given come out as if run in turn") {
  const Engine engine({.device = device()});
  constexpr int batch = 3000;
  Buffer vectors(engine, std::vector<double>(3 * batch, 1));
  const Buffer twos(engine, std::vector<double>(batch, 2));
  const auto doubling = [&](int from, int to) {
    return Arguments{.batch = batch,
                     .a = twos.data(),
                     .x = vectors.data() + from * batch,
                     .y = vectors.data() + to * batch};
  };
  // The host then runs a launch's blocks last to first.
  detail::EngineAccess::make({.device = device()}, {.reverse_threads = true})
      .plan("gemv f64 m=1 n=1")
      .run_all(std::array{doubling(0, 1), doubling(1, 2), doubling(2, 0)});
  const std::vector<double> found = vectors.to_vector();
  for (int i = 0; i < 3 * batch; ++i) REQUIRE(found[i] == std::array{8, 2, 4}.at(i / batch));
}

}  // namespace
}  // namespace shoal::test
