#include "operands.hpp"

#include <utility>

namespace shoal::generator {

Layout Problem::*layout_field(Slot slot) {
  constexpr Layout Problem::*fields[] = {&Problem::a, nullptr,     &Problem::b,
                                         &Problem::x, &Problem::y, &Problem::c};
  return fields[static_cast<int>(slot)];
}

std::string_view name(Slot slot) {
  constexpr std::string_view names[] = {"a", "pivots", "b", "x", "y", "c"};
  return names[static_cast<int>(slot)];
}

PerOperand<Shape> operands_of(const Problem& problem) {
  enum class Use { read, written, both };
  PerOperand<Shape> all;
  const auto add = [&](Slot slot, Use use, std::int64_t rows, std::int64_t columns, bool transposed = false) {
    if (transposed) std::swap(rows, columns);
    const Layout layout = slot == Slot::pivots ? pivot_layout(problem) : problem.*layout_field(slot);
    all.push_back({slot, name(slot), layout, rows, columns, use != Use::written, use != Use::read});
  };
  const std::int64_t m = problem.m;
  const std::int64_t n = problem.n;
  const bool transposed = problem.op != Op::none;
  if (problem.operation == Operation::gemv) {
    add(Slot::a, Use::read, m, n);
    add(Slot::x, Use::read, transposed ? m : n, 1);
    add(Slot::y, Use::both, transposed ? n : m, 1);
  } else if (problem.operation == Operation::gemm) {
    add(Slot::a, Use::read, m, problem.k, transposed);
    add(Slot::b, Use::read, problem.k, n, problem.op_b != Op::none);
    add(Slot::c, Use::both, m, n);
  } else {
    add(Slot::a, problem.writes_factors() ? Use::both : Use::read, n, n);
    if (problem.has_pivots()) add(Slot::pivots, problem.factors() ? Use::written : Use::read, n, 1);
    if (!problem.solves()) return all;
    add(Slot::b, Use::read, n, problem.nrhs, problem.side == Side::right);
    add(Slot::x, Use::written, n, problem.nrhs, problem.side == Side::right);
  }
  return all;
}

}  // namespace shoal::generator
