#include "problem/problem.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "problem/signature.hpp"
#include "refuse.hpp"
#include "rounding.hpp"
#include "words.hpp"

namespace shoal::generator {

Problem::Problem(const Operation& operation, Type type,
                 const std::function<std::optional<Value>(std::size_t)>& given)
    : operation_(&operation), type_(type) {
  values_.reserve(operation.fields.keys.size());
  for (const Key& key : operation.fields.keys) {
    std::optional<Value> own = given(values_.size());
    values_.push_back(own ? std::move(*own) : usual_value(*this, key));
  }
}

Problem::Problem(const Operation& operation, Type type, std::int64_t n)
    : Problem(operation, type,
              [n](std::size_t index) { return index == 0 ? std::optional<Value>(n) : std::nullopt; }) {}

const Value* Problem::find(const Field& field) const {
  const std::span<const Key> keys = operation_->fields.keys;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (keys[i].field == &field) return &values_[i];
  }
  return nullptr;
}

Value Problem::value(const Field& field) const {
  const Value* own = find(field);
  return own != nullptr ? *own : field.usual();
}

void Problem::set_value(const Field& field, Value value) {
  if (const Value* own = find(field)) {
    values_[own - values_.data()] = std::move(value);
  } else if (value != field.usual()) {
    refuse("{} does not take {}", operation_->name, field.name);
  }
}

Problem Problem::as(const Operation& other) const {
  return {other, type_, [&](std::size_t index) {
            const Value* own = find(*other.fields.keys[index].field);
            return own != nullptr ? std::optional(*own) : std::nullopt;
          }};
}

std::size_t ProblemHash::operator()(const Problem& problem) const noexcept {
  std::size_t hash = std::hash<const void*>{}(&problem.operation());
  const auto mix = [&hash](auto part) { hash = hash * 1000003 + static_cast<std::size_t>(part); };
  mix(problem.type());
  for (const Value& value : problem.values()) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      mix(*number);
    } else if (const auto* layout = std::get_if<Layout>(&value)) {
      mix(layout->kind());
      mix(layout->ld().value_or(0));
    } else if (const auto* source = std::get_if<UserSource>(&value)) {
      mix(std::hash<std::string_view>{}(source->text()));
    }
  }
  return hash;
}

const Operation* find_operation(std::string_view name) {
  const std::span<const Operation* const> all = all_operations();
  const auto found = std::ranges::find(all, lower_case(name), &Operation::name);
  return found == all.end() ? nullptr : *found;
}

Value usual_value(const Problem& problem, const Key& key) {
  return key.follows != nullptr ? problem.value(*key.follows) : key.field->usual();
}

Layout with_ld(Layout::Kind kind, std::optional<std::int64_t> ld) {
  switch (kind) {
    case Layout::Kind::row_major: return Layout::row_major(ld);
    case Layout::Kind::interleaved: return Layout::interleaved(ld);
    case Layout::Kind::pointers: return Layout::pointers(ld);
    case Layout::Kind::shared: return Layout::shared(ld);
    case Layout::Kind::column_major: break;
  }
  return Layout::column_major(ld);
}

Problem with_order(Problem problem, std::int64_t order) {
  for (const Key& key : problem.operation().fields.keys) {
    if (key.field->kind == Field::Kind::size) problem.set_value(*key.field, order);
  }
  return problem;
}

std::int64_t padded_order(std::int64_t order) {
  if (order <= last_exact_order) return order;
  const auto step = static_cast<int>(std::bit_ceil(static_cast<unsigned>(order)) / 8);
  return round_up(static_cast<int>(order), step);
}

Problem without_assembly(Problem problem) {
  problem.set(field::assembly, {})
      .set(field::data_bytes, 0)
      .set(field::rhs, false)
      .set(field::consume, false);
  return problem;
}

std::optional<Problem> work_of(const Problem& problem) {
  const bool computes = problem[field::nrhs] > 0 || problem[field::keep_factors];
  Problem work = problem;
  if (computes && problem[field::nrhs] == 0)
    work = work.set(field::rhs, false).set(field::consume, false).as(*problem.operation().without_rhs);
  if (problem.n() > 0) {
    if (!computes || (problem.has(field::m) && problem[field::m] == 0)) return {};
    if (problem[field::mixed]) return with_order(work, padded_order(problem.n()));
    return work;
  }
  // The kernels of a mixed batch share their arguments, so this one keeps the operands of the others.
  const Signature signature = signature_of(work);
  const bool answers = std::ranges::any_of(signature.operands,
                                           [](const Shape& shape) { return shape.when_empty.has_value(); });
  if (!answers && !(problem[field::mixed] && signature.info && computes)) return {};
  work = without_assembly(work.set(field::nrhs, 1));
  for (const Key& key : work.operation().fields.keys) {
    if (key.field->kind == Field::Kind::layout) work.set_value(*key.field, Layout{});
  }
  return work;
}

}  // namespace shoal::generator
