// What any problem must satisfy. An operation adds its own conditions, in Operation::check.
#include <algorithm>

#include "base/arguments.cuh"
#include "method/method.hpp"
#include "problem/signature.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator {
namespace {

void check_size(const Problem& problem, std::string_view key, std::int64_t size) {
  const bool square = !problem.has(field::m);
  const Limit& limit = problem.operation().limit;
  if (size < 0) refuse("{} is {}, but {} cannot be negative", key, size, square ? "an order" : "a size");
  if (size > limit.largest) {
    refuse("{} is {}, past the largest {} that Shoal takes for {}, {}: use {}", key, size,
           square ? "order" : "size", problem.operation().name, limit.largest, limit.instead);
  }
}

void check_ranges(const Problem& problem) {
  // Naming a value refuses one that is not in its enumeration.
  name(problem.type());
  const std::span<const Key> keys = problem.operation().fields.keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Field& own = *keys[i].field;
    const auto number = [&] { return std::get<std::int64_t>(problem.values()[i]); };
    if (own.kind == Field::Kind::word) static_cast<void>(own.vocabulary.word(number()));
    if (own.kind == Field::Kind::size) check_size(problem, own.name, number());
  }
  const std::int64_t nrhs = problem[field::nrhs];
  if (nrhs < 0) refuse("nrhs is {}, but a count cannot be negative", nrhs);
  if (nrhs > max_count) refuse("nrhs is {}, past the limit of {}", nrhs, max_count);
}

bool has_operand(const Signature& signature, const Field& layout) {
  return std::ranges::any_of(signature.operands, [&](const Shape& shape) { return shape.field == &layout; });
}

void check_assembly(const Problem& problem, const Signature& signature) {
  const std::int64_t bytes = problem[field::data_bytes];
  const bool rhs = problem[field::rhs];
  const bool consume = problem[field::consume];
  if (!assembles(problem)) {
    if (bytes != 0 || rhs || consume)
      refuse("data_bytes, rhs and consume describe an assembly, but its source is empty");
    return;
  }
  if (bytes < 1 || bytes > device::max_data_bytes) {
    refuse("data_bytes is {}, but must be the size of the assembly's struct Data, from 1 to {}", bytes,
           device::max_data_bytes);
  }
  if (problem[field::shifted])
    refuse("an assembled matrix cannot be shifted too: let the assembly add the shift");
  if (problem[field::mixed])
    refuse("a batch of mixed orders cannot be assembled: make a plan for each order");
  if ((rhs || consume) && !problem.has(field::b))
    refuse("{} has no right-hand sides, so its assembly cannot have rhs or consume",
           problem.operation().name);
  if (problem[field::a] != Layout{} && !has_operand(signature, field::a))
    refuse("a has a layout, but the matrix is assembled and no factors are kept");
  if (problem[field::a].kind() == Layout::Kind::shared)
    refuse("a is shared, but that is the layout of an assembled matrix's factors, which are written");
  if (rhs && problem[field::b] != Layout{})
    refuse("b has a layout, but the right-hand sides are assembled: give the layout to x");
  if (consume && problem[field::x] != problem[field::b])
    refuse("x has a layout, but the solution is consumed");
}

void check_mixed(const Problem& problem, const Signature& signature) {
  if (problem != with_order(problem, problem.n()))
    refuse("the matrices of a batch of mixed orders are square, so its other sizes must follow n");
  for (const Shape& shape : signature.operands) {
    const Layout::Kind kind = shape.layout.kind();
    if (kind == Layout::Kind::interleaved || kind == Layout::Kind::shared)
      refuse("{} is {}, which systems of mixed orders cannot be", shape.name, name(kind));
    if (is_open(shape.layout))
      refuse("the leading dimension of {} is open, but a batch of mixed orders needs it in the plan",
             shape.name);
    const Shape& first = *std::ranges::find(signature.operands, shape.places, &Shape::places);
    if (shape.listed() && first.layout != shape.layout) {
      refuse("in a batch of mixed orders {0} has the offsets of {1}, so it needs the layout of {1}",
             shape.name, first.name);
    }
  }
}

void check_algorithm(const Problem& problem) {
  const Algorithm algorithm = problem[field::algorithm];
  if (algorithm == Algorithm::automatic) return;
  const Method* method = method_for(problem.operation(), algorithm);
  if (method == nullptr) {
    refuse("algorithm={} serves only {}", name(algorithm),
           operations_where([&](const Operation& other) { return method_for(other, algorithm) != nullptr; }));
  }
  if (const int limit = method->limit(problem); problem.n() > limit) {
    if (limit == 0 && problem.has(field::m))
      refuse("m is {}, which is too large for algorithm={}: use algorithm=automatic", problem[field::m],
             name(algorithm));
    if (limit == 0)
      refuse("algorithm={} does not serve {} with these options: use algorithm=automatic", name(algorithm),
             problem.operation().name);
    refuse("n is {}, but algorithm={} takes {} orders up to {}{}: use algorithm=automatic", problem.n(),
           name(algorithm), name(problem.type()), limit,
           problem.has(field::m) ? fmt::format(" where m is {}", problem[field::m]) : "");
  }
}

Layout checked_layout(const Shape& shape) {
  const Layout& layout = shape.layout;
  const std::string_view operand = shape.field->name;
  if (shape.written && layout.kind() == Layout::Kind::shared) {
    refuse("{0} is shared but is written, and every system would write the same {0}: give {0} another layout",
           operand);
  }
  if (!layout.ld() || is_open(layout)) return layout;
  const Layout packed = with_ld(layout.kind(), {});
  const std::int64_t least = leading_dimension(packed, shape.rows, shape.columns);
  check_leading_dimension(operand, shape, *layout.ld());
  // In a mixed batch it also serves smaller orders.
  return *layout.ld() == least && !shape.listed() ? packed : layout;
}

}  // namespace

void check_leading_dimension(std::string_view operand, const Shape& shape, std::int64_t ld) {
  const Layout::Kind kind = shape.layout.kind();
  if (const std::int64_t least = leading_dimension(with_ld(kind, {}), shape.rows, shape.columns);
      ld < least) {
    refuse("the leading dimension of {} is {}, but a {} x {} {} operand needs at least {}", operand, ld,
           shape.rows, shape.columns, name(kind), least);
  }
  if (ld > max_count)
    refuse("the leading dimension of {} is {}, past the limit of {}", operand, ld, max_count);
}

Problem checked(Problem problem) {
  const Operation& operation = problem.operation();
  check_ranges(problem);
  if (operation.check != nullptr) operation.check(problem);
  const Signature signature = signature_of(problem);
  check_assembly(problem, signature);
  if (problem[field::mixed]) check_mixed(problem, signature);
  check_algorithm(problem);
  for (const Key& key : operation.fields.keys) {
    if (key.field->kind == Field::Kind::layout && !has_operand(signature, *key.field) &&
        problem.value(*key.field) != usual_value(problem, key))
      refuse("{0} has a layout, but with these options there is no {0}", key.field->name);
  }
  for (const Shape& shape : signature.operands) {
    if (shape.field != nullptr) problem.set(*shape.field, checked_layout(shape));
  }
  for (const Key& key : operation.fields.keys) {
    if (key.field->kind == Field::Kind::layout && !has_operand(signature, *key.field))
      problem.set_value(*key.field, usual_value(problem, key));
  }
  return problem;
}

}  // namespace shoal::generator
