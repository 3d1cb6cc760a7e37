#include <doctest/doctest.h>

#include "backend.hpp"
#include "device.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"
#include "workload.hpp"

namespace shoal::bench {
namespace {

// Spoils the last real of the batch's last system.
void spoil(const Matrices& m) {
  const std::int64_t padding = m.ld() - (m.layout.kind() == Layout::Kind::row_major ? m.columns : m.rows);
  std::byte* const end = m.data + m.bytes() - padding * generator::element_bytes(m.element);
  const auto overwrite = [&](auto wrong) { m.backend->upload(end - sizeof wrong, &wrong, sizeof wrong, {}); };
  if (m.element == ElementType::f64 || m.element == ElementType::c128) return overwrite(1234.5);
  overwrite(1234.5F);
}

void check_workload(const Engine& engine, Arena& arena, const std::string& text) {
  const Plan plan = engine.plan(text);
  const auto solve = [&](const Batch& batch) { plan.run(batch.arguments()); };
  for (const std::optional<std::int64_t> count : {std::optional<std::int64_t>(), {5}}) {
    INFO(text, ", batch ", count.value_or(0));
    const Workload workload(arena, generator::parse_problem(text), count, 2);
    const auto ratio = [&](auto solver) { return workload.time(solver, false).worst_ratio; };
    CHECK(ratio(solve) < ratio_limit);
    CHECK(ratio([](const Batch&) {}) > ratio_limit);
    for (const OperandInfo& output : plan.operands()) {
      if (!output.written) continue;
      CAPTURE(output.name);
      const auto spoiling = [&](const Batch& batch) {
        solve(batch);
        spoil(batch[output.name]);
      };
      CHECK(ratio(spoiling) > ratio_limit);
    }
  }
}

TEST_CASE("a workload passes a right solver in every layout, and none that is idle or gets one entry wrong") {
  const Engine engine({.device = test::device()});
  Arena arena(engine, 1 << 16);
  const auto check = [&](const std::string& text) { check_workload(engine, arena, text); };
  check("gesv f64 n=3 nrhs=2 a=row-major:4 b=shared x=interleaved keep_factors");
  check("getrf f32 n=2 a=interleaved");
  check("getrs c64 n=2 op=adjoint a=shared b=pointers");
  check("trsm f32 n=3 nrhs=2 side=right op=transpose diagonal=unit");
  check("gemm c64 m=2 n=3 k=4 op_a=adjoint b=shared c=row-major");
  check("inverse c64 n=3 a=row-major:4 x=pointers rcond");
  check("getri f32 n=3 a=interleaved pivoting=none");
  check("det f32 n=3");
  check("det c64 n=2 logarithm");
  check("posv c64 n=3 triangle=upper a=interleaved keep_factors");
  check("potrs f32 n=3 a=shared:4");
  check("gels c64 m=4 n=2 nrhs=2 keep_factors");
  check("gels f32 m=2 n=2");
}

TEST_CASE("a leading part of a workload is run and judged alone") {
  const Engine engine({.device = test::device()});
  Arena arena(engine, 1 << 16);
  const std::string text = "gels f32 m=2 n=2";
  const Plan plan = engine.plan(text);
  const Workload workload(arena, generator::parse_problem(text), 1100, 1);
  const auto first_seven = [&](const Batch& batch) { plan.run(batch.part(0, 7).arguments()); };
  CHECK(workload.time(first_seven, false, 7).worst_ratio < ratio_limit);
  CHECK(workload.time(first_seven, false, 8).worst_ratio > ratio_limit);
  CHECK(workload.systems_for(0, first_seven, false) == 1024);
  CHECK(workload.systems_for(reference::infinite, first_seven, false) == 1100);
}

TEST_CASE("a Cholesky factor that is right fails if the other triangle is written") {
  const Engine engine({.device = test::device()});
  Arena arena(engine, 1 << 12);
  const std::string text = "potrf f32 n=3 a=column-major:4";
  const Plan plan = engine.plan(text);
  const Workload workload(arena, generator::parse_problem(text), 5, 1);
  const auto solver = [&](const Batch& batch) {
    plan.run(batch.arguments());
    const float wrong = 7;
    const Matrices& a = batch["a"];
    a.backend->upload(a.data + a.ld() * sizeof wrong, &wrong, sizeof wrong, {});
  };
  CHECK(workload.time(solver, false).worst_ratio > ratio_limit);
  CHECK_MESSAGE(workload.time(solver, true).worst_ratio < ratio_limit, "another library may use it");
}

TEST_CASE("a system's bytes count each output, and only the triangle of a Cholesky problem") {
  const auto bytes = [](std::string_view text) {
    return Batch::unplaced(generator::parse_problem(text), 1).bytes_per_system();
  };
  CHECK(bytes("gesv f64 n=4") == 8 * (16 + 4 + 4) + 4);
  CHECK(bytes("gesv c64 n=4 rcond") == 8 * (16 + 4 + 4) + 4 + 4);
  CHECK(bytes("getrf f64 n=4 a=pointers") == 8 * 32 + 16 + 4 + 8);
  CHECK(bytes("getrf f64 n=4 pivoting=none") == 8 * 32 + 4);
  CHECK(bytes("getri f64 n=4") == 8 * 32 + 16 + 4);
  CHECK(bytes("det c128 n=4 logarithm") == 16 * 17 + 8 + 4);
  CHECK(bytes("potrf f64 n=4") == 8 * 20 + 4);
  CHECK(bytes("potrs f64 n=4") == 8 * (10 + 4 + 4));
  CHECK(bytes("geqrf f64 m=8 n=4") == 8 * (64 + 4) + 4);
  CHECK(bytes("gels f64 m=8 n=4") == 8 * (32 + 8 + 8) + 4);
  CHECK(bytes("gemv f64 m=8 n=4") == 8 * (32 + 4 + 8));
}

TEST_CASE("a solver that works in place finds a fresh A, and B in X, before each run") {
  const Engine engine({.device = test::device()});
  Arena arena(engine, 1 << 12);
  const Plan plan = engine.plan("gesv f64 n=3 keep_factors");
  Buffer<std::int32_t> pivots(engine, 3 * arena.max_batch);
  const auto solver = [&](const Batch& batch) {
    Arguments arguments = batch.arguments();
    arguments.b = arguments.x;
    arguments.pivots = pivots.data();
    plan.run(arguments);
  };
  for (const std::optional<std::int64_t> count : {std::optional<std::int64_t>(), {20}}) {
    const Workload workload(arena, generator::parse_problem("gesv f64 n=3"), count, 4);
    CHECK(workload.time(solver, true).worst_ratio < ratio_limit);
  }
}

TEST_CASE("columns that are checked in groups still show one wrong entry") {
  const Engine engine({.device = test::device()});
  const generator::Problem problem = generator::parse_problem("gesv f32 n=8 nrhs=2500");
  const Plan plan = detail::EngineAccess::plan(engine, problem);
  Arena arena(engine, static_cast<std::size_t>(Arena::bytes_for(problem, 1)));
  const Workload workload(arena, problem, 1, 1);
  for (const bool wrong : {false, true}) {
    const auto solver = [&](const Batch& batch) {
      plan.run(batch.arguments());
      if (wrong) spoil(batch["x"]);
    };
    CHECK((workload.time(solver, false).worst_ratio > ratio_limit) == wrong);
  }
}

}  // namespace
}  // namespace shoal::bench
