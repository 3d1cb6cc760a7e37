#include "problem/problem.hpp"

#include <bit>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "problem/operands.hpp"
#include "problem/options.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "rounding.hpp"

namespace shoal::generator {
namespace {

Layout checked_layout(const Shape& shape) {
  const auto& [slot, operand, layout, rows, columns, read, written, optional, listed] = shape;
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
  // In a mixed batch it also serves smaller orders.
  return *layout.ld() == least && !listed ? packed : layout;
}

bool cramer_serves(const Problem& problem) {
  return problem.operation == Operation::gesv && !problem.keep_factors && !problem.rcond &&
         !problem.equilibrate && problem.exchanges_rows();
}

void check_algorithm(const Problem& problem) {
  if (problem.algorithm == Algorithm::tiled)
    refuse("algorithm=tiled serves only gemv and gemm, which always use it");
  if (problem.algorithm == Algorithm::cramer && !cramer_serves(problem)) {
    refuse(
        "algorithm=cramer makes and uses no factors, so it serves only gesv without keep_factors, rcond, "
        "equilibrate or pivoting=none");
  }
  const int limit = order_limit(problem.algorithm, problem);
  if (problem.n > limit) {
    refuse("n is {}, but algorithm={} takes {} orders up to {}{}: use algorithm=automatic", problem.n,
           name(problem.algorithm), name(problem.type), limit,
           problem.has_m() ? fmt::format(" where m is {}", problem.m) : "");
  }
}

void check_sizes(const Problem& problem) {
  const bool product = problem.has_m();
  for (const auto& [key, size] : {std::pair{"n", problem.n}, {"m", problem.m}, {"k", problem.k}}) {
    if (size < 0) refuse("{} is {}, but {} cannot be negative", key, size, product ? "a size" : "an order");
    if (size <= max_order) continue;
    refuse("{} is {}, past the largest {} that Shoal takes, {}: use {}", key, size,
           product ? "size" : "order", max_order, problem.has_alpha() ? "cuBLAS" : "cuSOLVER");
  }
  if (problem.family() == Family::qr && problem.m < problem.n) {
    refuse("m is {} and n is {}, but {} needs at least as many rows as columns", problem.m, problem.n,
           name(problem.operation));
  }
  if (problem.rcond && problem.n > 0 && problem.nrhs == 0 && !problem.keep_factors)
    refuse("rcond is asked for, but with nrhs=0 nothing is factored: use getrf, or keep_factors");
  if (problem.nrhs < 0) refuse("nrhs is {}, but a count cannot be negative", problem.nrhs);
  if (problem.nrhs > max_count) refuse("nrhs is {}, past the limit of {}", problem.nrhs, max_count);
}

// Takes whichever fields the descriptor has.
template <class Fields>
Problem flattened(Operation operation, const Fields& given) {
  Problem problem{.operation = operation, .type = given.type, .n = given.n, .a = given.a};
  if constexpr (requires { given.m; }) problem.m = given.m.value_or(given.n);
  if constexpr (requires { given.k; }) problem.k = given.k.value_or(given.n);
  if constexpr (requires { given.nrhs; }) problem.nrhs = given.nrhs;
  if constexpr (requires { given.side; }) problem.side = given.side;
  if constexpr (requires { given.triangle; }) problem.triangle = given.triangle;
  if constexpr (requires { given.op; }) problem.op = given.op;
  if constexpr (requires { given.op_a; }) problem.op = given.op_a;
  if constexpr (requires { given.op_b; }) problem.op_b = given.op_b;
  if constexpr (requires { given.diagonal; }) problem.diagonal = given.diagonal;
  if constexpr (requires { given.b; }) problem.b = given.b;
  if constexpr (requires { given.x; }) problem.x = std::optional(given.x).value_or(usual_x(problem));
  if constexpr (requires { given.y; }) problem.y = given.y;
  if constexpr (requires { given.c; }) problem.c = given.c;
  if constexpr (requires { given.keep_factors; }) problem.keep_factors = given.keep_factors;
  if constexpr (requires { given.algorithm; }) problem.algorithm = given.algorithm;
  if constexpr (requires { given.pivoting; }) problem.pivoting = given.pivoting;
  if constexpr (requires { given.rcond; }) problem.rcond = given.rcond;
  if constexpr (requires { given.equilibrate; }) problem.equilibrate = given.equilibrate;
  if constexpr (requires { given.logarithm; }) problem.logarithm = given.logarithm;
  if constexpr (requires { given.shifted; }) problem.shifted = given.shifted;
  if constexpr (requires { given.masked; }) problem.masked = given.masked;
  if constexpr (requires { given.assembly; }) {
    problem.assembly = UserSource(given.assembly.source);
    problem.data_bytes = given.assembly.data_bytes;
    problem.rhs = given.assembly.rhs;
    problem.consume = given.assembly.consume;
  }
  return problem;
}

// The most bytes of a matrix that leave a thread's 255 registers some room to work in.
constexpr int thread_bytes = 13 * 13 * 4;

int thread_limit(const Problem& problem) {
  const std::int64_t room = thread_bytes / element_bytes(problem.type);
  // The right-hand sides of a tall matrix take as much room as the matrix.
  if (problem.family() == Family::qr) return problem.m > 16 ? 0 : static_cast<int>(room / (problem.m + 1));
  int n = 1;
  while ((problem.family() == Family::cholesky ? (n + 1) * (n + 2) / 2 : (n + 1) * (n + 1)) <= room) ++n;
  return n;
}

int lanes_limit(const Problem& problem) {
  // Only a block pads.
  if (problem.mixed) return last_exact_order;
  const int bytes = element_bytes(problem.type);
  if (problem.family() == Family::cholesky) return bytes > 8 ? 32 : 48;
  if (problem.family() == Family::qr) {
    const auto slots = static_cast<int>(std::max<std::int64_t>(1, (problem.m + 31) / 32));
    return slots > 4 ? 0 : std::min(32, thread_bytes / bytes / slots);
  }
  // A solve from stored factors need not hold them.
  return problem.factors() || problem.inverts() ? 32 : 128;
}

}  // namespace

std::size_t ProblemHash::operator()(const Problem& problem) const noexcept {
  std::size_t hash = 0;
  const auto mix = [&hash](auto... values) {
    ((hash = hash * 1000003 + static_cast<std::size_t>(values)), ...);
  };
  mix(problem.operation, problem.type, problem.m, problem.n, problem.k, problem.nrhs, problem.side,
      problem.triangle, problem.op, problem.op_b, problem.diagonal, problem.keep_factors, problem.algorithm,
      problem.pivoting, problem.rcond, problem.equilibrate, problem.logarithm, problem.shifted,
      problem.masked, problem.mixed);
  if (problem.assembles()) mix(std::hash<std::string_view>{}(problem.assembly.text()));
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
  switch (algorithm) {
    case Algorithm::cramer: return cramer_serves(problem) ? 3 : 0;
    case Algorithm::unrolled: return thread_limit(problem);
    case Algorithm::registers: return lanes_limit(problem);
    default: return max_order;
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
  name(problem.pivoting);
  check_sizes(problem);
  check_options(problem);
  check_algorithm(problem);
  if (problem.assembles()) {
    problem.a = checked_layout({.name = "a", .layout = problem.a, .rows = problem.n, .columns = problem.n});
  }
  for (const Shape& shape : operands_of(problem)) {
    if (has_layout(shape.slot)) problem.*layout_field(shape.slot) = checked_layout(shape);
  }
  if (problem.consume) problem.x = problem.b;
  return problem;
}

Problem make_problem(const Descriptor& descriptor, bool mixed) {
  static_assert(std::variant_size_v<Descriptor> == all_operations.size(), "the two are in the same order");
  const auto operation = static_cast<Operation>(descriptor.index());
  Problem problem =
      std::visit([operation](const auto& one) { return flattened(operation, one); }, descriptor);
  problem.mixed = mixed;
  return checked(std::move(problem));
}

std::int64_t padded_order(std::int64_t order) {
  if (order <= last_exact_order) return order;
  const auto step = static_cast<int>(std::bit_ceil(static_cast<unsigned>(order)) / 8);
  return round_up(static_cast<int>(order), step);
}

std::optional<Problem> work_of(const Problem& problem) {
  const bool computes = problem.nrhs > 0 || problem.keep_factors;
  Problem work = problem;
  if (problem.n == 0) {
    const bool in_a_mixture = problem.mixed && problem.has_info() && computes;
    if (!problem.rcond && problem.operation != Operation::det && !in_a_mixture) return {};
    work = as_stored(problem);
    work.masked = problem.masked;
    work.nrhs = 1;
    work.a = work.b = work.x = {};
    return work;
  }
  if (!computes || (problem.multiplies() && problem.m == 0)) return {};
  if (problem.mixed) work.n = padded_order(problem.n);
  if (problem.nrhs > 0) return work;
  work.operation = factoring_of(problem.family());
  work.nrhs = 1;
  work.b = work.x = {};
  work.keep_factors = work.rhs = work.consume = false;
  return work;
}

Problem as_stored(Problem problem) {
  problem.a = factor_layout(problem);
  problem.shifted = problem.masked = problem.rhs = problem.consume = false;
  problem.assembly = {};
  problem.data_bytes = 0;
  return problem;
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
