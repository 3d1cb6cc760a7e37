// Operands whose offsets, in elements, do not fit a signed 32-bit integer. Each test needs over 8 GiB.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "device.hpp"
#include "skip.hpp"
#include "test_systems.hpp"

namespace shoal::test {
namespace {

using Floats = std::vector<float>;
using Addresses = std::vector<float*>;

std::optional<Buffer<float>> room_for(Index count) {
  try {
    return Buffer<float>(engine(), count);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::out_of_memory) throw;
    skip(error.what());
    return std::nullopt;
  }
}

Addresses spaced(float* first, Index step, Index count) {
  Addresses addresses(count);
  for (Index k = 0; k < count; ++k) addresses[k] = first + k * step;
  return addresses;
}

// A Buffer copies only from its start, and gigabytes from the host would be slow. Solving 1 x = b through
// pointers moves runs of floats on the device instead, with no batch stride that could wrap.
void copy_runs(const Addresses& from, const Addresses& to, Index length) {
  const Plan copy = engine().plan(
      Gesv{.type = Type::f32, .n = 1, .nrhs = length, .a = Layout::shared(), .b = Layout::pointers()});
  const Buffer one(engine(), Floats{1});
  const Buffer sources(engine(), from);
  const Buffer targets(engine(), to);
  copy.run({.batch = std::ssize(to), .a = one.data(), .b = sources.data(), .x = targets.data()});
  engine().synchronize();
}

// Fills the targets with the runs that `values` holds, over and over.
void scatter(const Floats& values, Index length, const Addresses& to) {
  Buffer source(engine(), values);
  Addresses from(to.size());
  for (Index k = 0; k < std::ssize(to); ++k) from[k] = source.data() + k * length % std::ssize(values);
  copy_runs(from, to, length);
}

Floats gather(const Addresses& from) {
  Buffer<float> values(engine(), from.size());
  copy_runs(from, spaced(values.data(), 1, std::ssize(from)), 1);
  return values.to_vector();
}

template <class Item>
Floats packed(const std::vector<Item>& items, Matrix Item::*member) {
  Floats values;
  for (const Item& item : items) {
    for (const Value value : (item.*member).values()) values.push_back(static_cast<float>(value.real()));
  }
  return values;
}

// Entry e of system k lies at first[k * system_step + e * entry_step].
Addresses entries(float* first, Index system_step, Index entry_step, Index count) {
  Addresses addresses;
  for (Index k = 0; k < 3; ++k) {
    std::ranges::copy(spaced(first + k * system_step, entry_step, count), std::back_inserter(addresses));
  }
  return addresses;
}

void solve_three_far_apart(float* memory, Algorithm algorithm, const Layout& layout, Index stride) {
  const Plan plan =
      engine().plan(Gesv{.type = Type::f32, .n = 3, .a = layout, .b = layout, .algorithm = algorithm});
  CAPTURE(plan.info().problem);
  const Batch batch = batch_of(3, [](Index k) {
    System t = system_t(1, k + 1);
    t.a = t.a * power_of_two(k);
    t.b = t.b * power_of_two(k);
    return t;
  });
  const bool interleaved = layout == Layout::interleaved();
  const auto places = [&](float* first, Index count) {
    return interleaved ? entries(first, 1, stride, count) : entries(first, stride, 1, count);
  };
  float* const a = memory;
  float* const b = memory + 16;
  float* const x = memory + 32;
  scatter(packed(batch, &System::a), 1, places(a, 9));
  scatter(packed(batch, &System::b), 1, places(b, 3));
  scatter({-1}, 1, places(x, 3));

  plan.run({.batch = 3, .a = {a, stride}, .b = {b, stride}, .x = {x, stride}});
  const Floats found = gather(places(x, 3));
  for (Index k = 0; k < 3; ++k) {
    CAPTURE(k);
    for (Index i = 0; i < 3; ++i) CHECK(found[3 * k + i] == static_cast<float>((k + 1) * (i + 1)));
  }
}

TEST_SUITE("large" * doctest::skip(!on_gpu())) {
  TEST_CASE("a stride may carry an operand past 2^31 elements (GPU only)") {
    std::optional<Buffer<float>> memory = room_for((Index{1} << 31) + 64);
    if (!memory) return;
    for (const Algorithm algorithm : {Algorithm::cramer, Algorithm::unrolled, Algorithm::registers}) {
      solve_three_far_apart(memory->data(), algorithm, Layout::column_major(), (Index{1} << 30) + 1);
      solve_three_far_apart(memory->data(), algorithm, Layout::interleaved(), (Index{1} << 28) + 1);
    }
  }

  TEST_CASE("a packed batch may hold more than 2^31 elements (GPU only)") {
    constexpr Index n = 32;
    constexpr Index count = 2'097'153;
    // The systems repeat with a prime period, so that an offset wrapped by a power of two meets another one.
    constexpr Index period = 251;
    std::optional<Buffer<float>> a = room_for(count * n * n);
    std::optional<Buffer<float>> b = room_for(count * n);
    std::optional<Buffer<float>> x = room_for(count * n);
    if (!a || !b || !x) return;

    const Problem problem = Problem(lu::gesv, Type::f32, n);
    Random random("offsets");
    const Batch batch = batch_of(period, [&](Index) { return dense(problem, random); });
    scatter(packed(batch, &System::a), n * n, spaced(a->data(), n * n, count));
    scatter(packed(batch, &System::b), n, spaced(b->data(), n, count));

    const auto check_solutions = [&](const Plan& plan, const Buffer<float>& solutions) {
      CAPTURE(plan.info().problem);
      const Floats found = solutions.to_vector();
      for (Index k = 0; k < period; ++k) {
        CAPTURE(k);
        Matrix solution(n, 1);
        std::copy_n(found.begin() + k * n, n, solution.values().begin());
        REQUIRE(solve_ratio(Type::f32, batch[k].a, solution, batch[k].b) < ratio_limit);
      }
      const auto unlike = std::mismatch(found.begin() + period * n, found.end(), found.begin()).first;
      const Index first_wrong_system = (unlike - found.begin()) / n;
      CHECK(first_wrong_system == count);
    };

    const Plan gesv = engine().plan(Gesv{.type = Type::f32, .n = n});
    gesv.run({.batch = count, .a = a->data(), .b = b->data(), .x = x->data()});
    check_solutions(gesv, *x);

    Buffer<std::int32_t> pivots(engine(), count * n);
    engine()
        .plan(Getrf{.type = Type::f32, .n = n})
        .run({.batch = count, .a = a->data(), .pivots = pivots.data()});
    const Plan getrs = engine().plan(Getrs{.type = Type::f32, .n = n});
    getrs.run({.batch = count, .a = a->data(), .pivots = pivots.data(), .b = b->data(), .x = b->data()});
    check_solutions(getrs, *b);
  }
}

}  // namespace
}  // namespace shoal::test
