#include "preparation.hpp"

#include <optional>

#include "instruments.hpp"

namespace shoal::bench {
namespace {

// With the strides given at launch, this one kernel reaches an entry of any order in any layout.
generator::Problem entry_update(Type type) {
  const Type real = generator::real_bytes(type) == sizeof(float) ? Type::f32 : Type::f64;
  return generator::make_problem(Gemv{.type = real, .n = 1});
}

template <class Real>
void raise_diagonal(const Engine& engine, const Matrices& m) {
  const Plan update = detail::EngineAccess::plan(engine, entry_update(m.type));
  const Buffer one(engine, std::vector<Real>{1});
  const std::int64_t parts = generator::is_complex(m.type) ? 2 : 1;
  const bool interleaved = m.layout.kind() == Layout::Kind::interleaved;
  const std::int64_t next_entry = parts * (m.ld() + 1) * (interleaved ? m.batch : 1);
  const std::int64_t next_system = parts * (interleaved ? 1 : m.extent());
  const auto set = [&](Real* entry, double added, double kept) {
    update.run({.batch = m.shared() ? 1 : m.batch,
                .a = {one.data(), 0},
                .x = {one.data(), 0},
                .y = {entry, next_system},
                .alpha = added,
                .beta = kept});
  };
  for (std::int64_t i = 0; i < m.rows; ++i) {
    Real* entry = reinterpret_cast<Real*>(m.data) + i * next_entry;
    set(entry, 2 * static_cast<double>(m.rows), 1);
    if (parts == 2) set(entry + 1, 0, 0);
  }
  engine.synchronize();
}

// A trsm gets the triangles of an LU, or small entries under a unit diagonal, so that X does not overflow.
std::optional<generator::Problem> factoring_for(const generator::Problem& problem) {
  if (problem.factors() || problem.multiplies()) return std::nullopt;
  const Layout::Kind kind = problem.a.kind();
  const bool by_columns = kind == Layout::Kind::shared || kind == Layout::Kind::pointers;
  const Layout layout = by_columns ? Layout::column_major(problem.a.ld()) : problem.a;
  const Type type = problem.type;
  if (problem.diagonal == Diagonal::unit)
    return generator::make_problem(Gemm{.type = type, .n = problem.n, .k = 0, .c = layout});
  if (problem.family() == generator::Family::cholesky)
    return generator::make_problem(
        Potrf{.type = type, .n = problem.n, .triangle = problem.triangle, .a = layout});
  return generator::make_problem(
      Getrf{.type = type, .n = problem.n, .a = layout, .pivoting = problem.pivoting});
}

}  // namespace

bool needs_dominance(const generator::Problem& problem) {
  return problem.family() == generator::Family::cholesky || problem.pivoting == Pivoting::none;
}

void make_dominant(const Engine& engine, const Matrices& matrices, const std::byte* random) {
  Instruments(*matrices.backend).copy(matrices.data, random, matrices.bytes());
  if (generator::real_bytes(matrices.type) == sizeof(float)) return raise_diagonal<float>(engine, matrices);
  raise_diagonal<double>(engine, matrices);
}

void make_factors(const Engine& engine, const Batch& batch) {
  const std::optional<generator::Problem> factoring = factoring_for(batch.problem);
  if (!factoring) return;
  Matrices a = batch.a;
  Instruments(*a.backend).copy(a.data, batch.original.data, a.bytes());
  const std::int64_t count = a.shared() ? 1 : batch.count;
  const Plan plan = detail::EngineAccess::plan(engine, *factoring);
  if (factoring->factors()) {
    a.layout = factoring->a;
    plan.run({.batch = count, .a = a.operand(), .pivots = factoring->has_pivots() ? batch.pivots : nullptr});
  } else {
    a.layout = factoring->c;
    plan.run({.batch = count, .c = a.operand(), .beta = 1 / static_cast<double>(factoring->n)});
  }
}

std::vector<generator::Problem> preparations_for(const generator::Problem& problem) {
  std::vector<generator::Problem> all;
  if (needs_dominance(problem)) all.push_back(entry_update(problem.type));
  if (const auto factoring = factoring_for(problem)) all.push_back(*factoring);
  return all;
}

}  // namespace shoal::bench
