#include <doctest/doctest.h>

#include "backend.hpp"
#include "device.hpp"
#include "text.hpp"
#include "worst_ratio.hpp"

namespace shoal::bench {
namespace {

// Spoils one real of the batch's last system.
void spoil(const Matrices& m) {
  const float wrong = 1234.5F;
  m.backend->upload(m.data + m.bytes() - sizeof wrong, &wrong, sizeof wrong, {});
}

TEST_CASE("a workload passes a right solver in every layout, and none that is idle or gets one entry wrong") {
  const Engine engine({.device = test::device()});
  Arena arena(engine, 1 << 16);
  for (const std::string text :
       {"gesv f64 n=3 nrhs=2 a=row-major:4 b=shared x=interleaved keep_factors",
        "getrf f32 n=2 a=interleaved", "getrs c64 n=2 op=adjoint a=shared b=pointers",
        "trsm f32 n=3 nrhs=2 side=right op=transpose diagonal=unit",
        "gemm c64 m=2 n=3 k=4 op_a=adjoint b=shared c=row-major"}) {
    const generator::Problem problem = generator::parse_problem(text);
    const Plan plan = engine.plan(text);
    const auto solve = [&](const Batch& batch) { plan.run(batch.arguments()); };
    for (const std::optional<std::int64_t> count : {std::optional<std::int64_t>(), {5}}) {
      INFO(text, ", batch ", count.value_or(0));
      const Workload workload(engine, arena, problem, count, 2);
      const auto ratio = [&](auto solver) { return workload.time(solver, false).worst_ratio; };
      const auto spoiling = [&](Matrices Batch::*operand) {
        return [&, operand](const Batch& batch) {
          solve(batch);
          spoil(batch.*operand);
        };
      };
      CHECK(ratio(solve) < ratio_limit);
      CHECK(ratio([](const Batch&) {}) > ratio_limit);
      const bool only_factors = problem.operation == generator::Operation::getrf;
      CHECK(ratio(spoiling(only_factors ? &Batch::a : &Batch::x)) > ratio_limit);
    }
  }
}

TEST_CASE("columns that are checked in groups still show one wrong entry") {
  const Engine engine({.device = test::device()});
  const generator::Problem problem = generator::parse_problem("gesv f32 n=8 nrhs=2500");
  const Plan plan = detail::EngineAccess::plan(engine, problem);
  Arena arena(engine, static_cast<std::size_t>(Arena::bytes_for(problem, 1)));
  const Workload workload(engine, arena, problem, 1, 1);
  for (const bool wrong : {false, true}) {
    const auto solver = [&](const Batch& batch) {
      plan.run(batch.arguments());
      if (wrong) spoil(batch.x);
    };
    CHECK((workload.time(solver, false).worst_ratio > ratio_limit) == wrong);
  }
}

}  // namespace
}  // namespace shoal::bench
