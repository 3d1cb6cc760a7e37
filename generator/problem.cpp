#include "problem.hpp"

#include <initializer_list>
#include <string_view>
#include <utility>

#include "operands.hpp"
#include "refuse.hpp"
#include "text.hpp"

namespace shoal::generator {
namespace {

Layout checked_layout(const Shape& shape) {
  const auto& [slot, operand, layout, rows, columns, read, written] = shape;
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
  if (problem.algorithm == Algorithm::tiled)
    refuse("algorithm=tiled serves only gemv and gemm, which always use it");
  if (problem.algorithm == Algorithm::cramer && !problem.drops_factors()) {
    refuse("algorithm=cramer makes and uses no factors, so it serves only gesv without keep_factors");
  }
  const int limit = order_limit(problem.algorithm, problem);
  if (problem.n > limit) {
    refuse("n is {}, but algorithm={} takes {} orders up to {}: use algorithm=automatic", problem.n,
           name(problem.algorithm), name(problem.type), limit);
  }
}

void check_sizes(const Problem& problem) {
  const bool product = problem.multiplies();
  for (const auto& [key, size] : {std::pair{"n", problem.n}, {"m", problem.m}, {"k", problem.k}}) {
    if (size < 0) refuse("{} is {}, but {} cannot be negative", key, size, product ? "a size" : "an order");
    if (size <= max_order) continue;
    refuse("{} is {}, past the largest {} that Shoal takes, {}: use {}", key, size,
           product ? "size" : "order", max_order,
           problem.has_alpha() ? "cuBLAS" : "cuSOLVER's getrf and getrs");
  }
  if (problem.nrhs < 0) refuse("nrhs is {}, but a count cannot be negative", problem.nrhs);
  if (problem.nrhs > max_count) refuse("nrhs is {}, past the limit of {}", problem.nrhs, max_count);
}

Problem flattened(const Gesv& descriptor) {
  return {.operation = Operation::gesv,
          .type = descriptor.type,
          .n = descriptor.n,
          .nrhs = descriptor.nrhs,
          .a = descriptor.a,
          .b = descriptor.b,
          .x = descriptor.x.value_or(descriptor.b),
          .keep_factors = descriptor.keep_factors,
          .algorithm = descriptor.algorithm};
}

Problem flattened(const Getrf& descriptor) {
  return {.operation = Operation::getrf,
          .type = descriptor.type,
          .n = descriptor.n,
          .a = descriptor.a,
          .algorithm = descriptor.algorithm};
}

Problem flattened(const Getrs& descriptor) {
  return {.operation = Operation::getrs,
          .type = descriptor.type,
          .n = descriptor.n,
          .nrhs = descriptor.nrhs,
          .op = descriptor.op,
          .a = descriptor.a,
          .b = descriptor.b,
          .x = descriptor.x.value_or(descriptor.b),
          .algorithm = descriptor.algorithm};
}

Problem flattened(const Trsm& descriptor) {
  return {.operation = Operation::trsm,
          .type = descriptor.type,
          .n = descriptor.n,
          .nrhs = descriptor.nrhs,
          .side = descriptor.side,
          .triangle = descriptor.triangle,
          .op = descriptor.op,
          .diagonal = descriptor.diagonal,
          .a = descriptor.a,
          .b = descriptor.b,
          .x = descriptor.x.value_or(descriptor.b),
          .algorithm = descriptor.algorithm};
}

Problem flattened(const Gemv& descriptor) {
  return {.operation = Operation::gemv,
          .type = descriptor.type,
          .m = descriptor.m.value_or(descriptor.n),
          .n = descriptor.n,
          .op = descriptor.op,
          .a = descriptor.a,
          .x = descriptor.x,
          .y = descriptor.y};
}

Problem flattened(const Gemm& descriptor) {
  return {.operation = Operation::gemm,
          .type = descriptor.type,
          .m = descriptor.m.value_or(descriptor.n),
          .n = descriptor.n,
          .k = descriptor.k.value_or(descriptor.n),
          .op = descriptor.op_a,
          .op_b = descriptor.op_b,
          .a = descriptor.a,
          .b = descriptor.b,
          .c = descriptor.c};
}

}  // namespace

std::size_t ProblemHash::operator()(const Problem& problem) const noexcept {
  std::size_t hash = 0;
  const auto mix = [&hash](auto... values) {
    ((hash = hash * 1000003 + static_cast<std::size_t>(values)), ...);
  };
  mix(problem.operation, problem.type, problem.m, problem.n, problem.k, problem.nrhs, problem.side,
      problem.triangle, problem.op, problem.op_b, problem.diagonal, problem.keep_factors, problem.algorithm);
  for (const Layout* layout : {&problem.a, &problem.b, &problem.x, &problem.y, &problem.c})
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
  name(problem.side);
  name(problem.triangle);
  name(problem.op);
  name(problem.op_b);
  name(problem.diagonal);
  name(problem.algorithm);
  check_sizes(problem);
  check_algorithm(problem);
  for (const Shape& shape : operands_of(problem)) {
    if (shape.slot != Slot::pivots) problem.*layout_field(shape.slot) = checked_layout(shape);
  }
  return problem;
}

Problem make_problem(const Descriptor& descriptor) {
  return checked(std::visit([](const auto& one) { return flattened(one); }, descriptor));
}

std::optional<Problem> work_of(const Problem& problem) {
  if (problem.n == 0 || (problem.multiplies() && problem.m == 0)) return {};
  if (problem.nrhs > 0) return problem;
  if (!problem.keep_factors) return {};
  return make_problem(
      Getrf{.type = problem.type, .n = problem.n, .a = problem.a, .algorithm = problem.algorithm});
}

Problem from_the_left(Problem problem) {
  if (problem.side == Side::left) return problem;
  problem.side = Side::left;
  problem.triangle = problem.triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
  for (Layout* layout : {&problem.a, &problem.b, &problem.x}) {
    const Layout::Kind kind = layout->kind();
    if (kind == Layout::Kind::interleaved || kind == Layout::Kind::shared) continue;
    *layout = kind == Layout::Kind::row_major ? Layout::column_major() : Layout::row_major();
  }
  return problem;
}

}  // namespace shoal::generator
