#include "problem.hpp"

#include <initializer_list>
#include <string_view>

#include "refuse.hpp"
#include "text.hpp"

namespace shoal::generator {
namespace {

Layout checked_layout(std::string_view operand, const Layout& layout, std::int64_t rows, std::int64_t columns,
                      bool written) {
  if (written && layout.kind() == Layout::Kind::shared) {
    refuse("{0} is shared but is written, and every system would write the same {0}: give {0} another layout",
           operand);
  }
  if (!layout.ld()) return layout;
  const Layout packed = with_ld(layout.kind(), {});
  const std::int64_t least = leading_dimension(packed, rows, columns);
  if (*layout.ld() < least) {
    refuse("the leading dimension of {} is {}, but a {} x {} {} operand needs at least {}", operand,
           *layout.ld(), rows, columns, name(layout.kind()), least);
  }
  if (*layout.ld() > max_count) {
    refuse("the leading dimension of {} is {}, past the limit of {}", operand, *layout.ld(), max_count);
  }
  return *layout.ld() == least ? packed : layout;
}

void check_algorithm(const Problem& problem) {
  if (problem.algorithm == Algorithm::cramer && problem.has_pivots()) {
    refuse("algorithm=cramer makes and uses no factors, so it serves only gesv without keep_factors");
  }
  const int limit = order_limit(problem.algorithm, problem);
  if (problem.n > limit) {
    refuse("n is {}, but algorithm={} takes {} orders up to {}: use algorithm=automatic", problem.n,
           name(problem.algorithm), name(problem.type), limit);
  }
}

}  // namespace

std::size_t ProblemHash::operator()(const Problem& problem) const noexcept {
  std::size_t hash = 0;
  const auto mix = [&hash](auto... values) {
    ((hash = hash * 1000003 + static_cast<std::size_t>(values)), ...);
  };
  mix(problem.operation, problem.type, problem.n, problem.nrhs, problem.op, problem.keep_factors,
      problem.algorithm);
  for (const Layout* layout : {&problem.a, &problem.b, &problem.x})
    mix(layout->kind(), layout->ld().value_or(0));
  return hash;
}

Layout with_ld(Layout::Kind kind, std::optional<std::int64_t> ld) {
  switch (kind) {
    case Layout::Kind::row_major: return Layout::row_major(ld);
    case Layout::Kind::interleaved: return Layout::interleaved();
    case Layout::Kind::pointers: return Layout::pointers(ld);
    case Layout::Kind::shared: return Layout::shared(ld);
    case Layout::Kind::column_major: break;
  }
  return Layout::column_major(ld);
}

int order_limit(Algorithm algorithm, const Problem& problem) {
  if (algorithm == Algorithm::cramer) return 3;
  // A solve from stored factors need not hold them.
  if (algorithm == Algorithm::registers) return problem.factors() ? 32 : 128;
  if (algorithm != Algorithm::unrolled) return max_order;
  // The largest matrices that leave a thread's 255 registers some room to work in.
  switch (element_bytes(problem.type)) {
    case 4: return 13;
    case 8: return 9;
    default: return 6;
  }
}

Problem checked(Problem problem) {
  // Naming a value refuses one that is not in its enumeration.
  name(problem.type);
  name(problem.op);
  name(problem.algorithm);
  if (problem.n < 0) refuse("n is {}, but an order cannot be negative", problem.n);
  if (problem.n > max_order)
    refuse("n is {}, past the largest order that Shoal takes, {}: use cuSOLVER's getrf and getrs", problem.n,
           max_order);
  if (problem.nrhs < 0) refuse("nrhs is {}, but a count cannot be negative", problem.nrhs);
  if (problem.nrhs > max_count) refuse("nrhs is {}, past the limit of {}", problem.nrhs, max_count);
  check_algorithm(problem);
  problem.a = checked_layout("a", problem.a, problem.n, problem.n, problem.writes_factors());
  if (problem.solves()) {
    problem.b = checked_layout("b", problem.b, problem.n, problem.nrhs, false);
    problem.x = checked_layout("x", problem.x, problem.n, problem.nrhs, true);
  }
  return problem;
}

Problem make_problem(const Gesv& descriptor) {
  return checked({.operation = Operation::gesv,
                  .type = descriptor.type,
                  .n = descriptor.n,
                  .nrhs = descriptor.nrhs,
                  .a = descriptor.a,
                  .b = descriptor.b,
                  .x = descriptor.x.value_or(descriptor.b),
                  .keep_factors = descriptor.keep_factors,
                  .algorithm = descriptor.algorithm});
}

Problem make_problem(const Getrf& descriptor) {
  return checked({.operation = Operation::getrf,
                  .type = descriptor.type,
                  .n = descriptor.n,
                  .a = descriptor.a,
                  .algorithm = descriptor.algorithm});
}

Problem make_problem(const Getrs& descriptor) {
  return checked({.operation = Operation::getrs,
                  .type = descriptor.type,
                  .n = descriptor.n,
                  .nrhs = descriptor.nrhs,
                  .op = descriptor.op,
                  .a = descriptor.a,
                  .b = descriptor.b,
                  .x = descriptor.x.value_or(descriptor.b),
                  .algorithm = descriptor.algorithm});
}

std::optional<Problem> work_of(const Problem& problem) {
  if (problem.n == 0 || (problem.nrhs == 0 && !problem.keep_factors)) return {};
  if (problem.nrhs > 0) return problem;
  return make_problem(
      Getrf{.type = problem.type, .n = problem.n, .a = problem.a, .algorithm = problem.algorithm});
}

}  // namespace shoal::generator
