#include "problem/operands.hpp"

#include <utility>

namespace shoal::generator {

Layout Problem::*layout_field(Slot slot) {
  constexpr Layout Problem::*fields[] = {&Problem::a, nullptr,     &Problem::b,
                                         &Problem::x, &Problem::y, &Problem::c};
  return fields[static_cast<int>(slot)];
}

std::string_view name(Slot slot) {
  constexpr std::string_view names[] = {"a",     "pivots",  "b",      "x",     "y",
                                        "c",     "tau",     "det",    "sign",  "logarithm",
                                        "rcond", "factors", "alphas", "betas", "mask"};
  return names[static_cast<int>(slot)];
}

Type type_of(Slot slot, const Problem& problem) {
  const bool keeps_hermitian =
      (slot == Slot::alphas || slot == Slot::betas) && problem.family() == Family::cholesky;
  if (slot != Slot::logarithm && slot != Slot::rcond && !keeps_hermitian) return problem.type;
  return real_bytes(problem.type) == 4 ? Type::f32 : Type::f64;
}

PerOperand<Shape> operands_of(const Problem& problem) {
  enum class Use { read, written, both, read_if_given };
  PerOperand<Shape> all;
  const auto add = [&](Slot slot, Use use, std::int64_t rows, std::int64_t columns, bool transposed = false) {
    if (transposed) std::swap(rows, columns);
    const Layout layout = has_layout(slot)        ? problem.*layout_field(slot)
                          : slot == Slot::pivots  ? pivot_layout(problem)
                          : slot == Slot::factors ? factor_layout(problem)
                                                  : Layout{};
    const bool listed = problem.mixed && (slot <= Slot::x || slot == Slot::factors);
    all.push_back({slot, name(slot), layout, rows, columns, use != Use::written || problem.masked,
                   use == Use::written || use == Use::both, use == Use::read_if_given, listed});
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
    const bool overwrites_a = problem.writes_factors() && !problem.forms_matrix();
    if (!problem.assembles()) add(Slot::a, overwrites_a ? Use::both : Use::read, problem.rows(), n);
    if (problem.writes_factors() && !overwrites_a) add(Slot::factors, Use::written, n, n);
    if (problem.has_pivots()) add(Slot::pivots, problem.factors() ? Use::written : Use::read, n, 1);
    if (problem.family() == Family::qr && problem.writes_factors()) add(Slot::tau, Use::written, n, 1);
    if (problem.solves()) {
      if (!problem.rhs) add(Slot::b, Use::read, problem.rows(), problem.nrhs, problem.side == Side::right);
      if (!problem.consume)
        add(Slot::x, Use::written, problem.rows(), problem.nrhs, problem.side == Side::right);
    }
    if (problem.inverts()) add(Slot::x, Use::written, n, n);
    if (problem.operation == Operation::det)
      add(problem.logarithm ? Slot::sign : Slot::det, Use::written, 1, 1);
    if (problem.logarithm) add(Slot::logarithm, Use::written, 1, 1);
    if (problem.rcond) add(Slot::rcond, Use::written, 1, 1);
    if (problem.shifted) {
      add(Slot::alphas, Use::read_if_given, 1, 1);
      add(Slot::betas, Use::read_if_given, 1, 1);
    }
    if (problem.masked) add(Slot::mask, Use::read, 1, 1);
  }
  return all;
}

}  // namespace shoal::generator
