#include "problem/signature.hpp"

#include <algorithm>

namespace shoal::generator {

Shape vector_shape(std::string_view name, ElementType element, std::int64_t size, Use use) {
  return {.name = name,
          .element = element,
          .rows = size,
          .read = use != Use::written,
          .written = use != Use::read};
}

Shape number_shape(std::string_view name, ElementType element, Use use, std::optional<int> when_empty) {
  Shape shape = vector_shape(name, element, 1, use);
  shape.one_number = true;
  shape.when_empty = when_empty;
  return shape;
}

Shape matrix_shape(const Problem& problem, const FieldOf<Layout>& field, std::int64_t rows,
                   std::int64_t columns, Use use) {
  Shape shape = vector_shape(field.name, element_type(problem.type()), rows, use);
  shape.columns = columns;
  shape.layout = problem[field];
  shape.field = &field;
  return shape;
}

const Shape* Signature::find(std::string_view name) const {
  const auto found = std::ranges::find(operands, name, &Shape::name);
  return found == operands.end() ? nullptr : &*found;
}

Signature signature_of(const Problem& problem) {
  Signature signature = problem.operation().signature(problem);
  const bool masked = problem[field::masked];
  const bool mixed = problem[field::mixed];
  for (Shape& shape : signature.operands) {
    if (masked) shape.read = true;
    if (!mixed) shape.places = Places::none;
  }
  if (masked)
    signature.operands.emplace_back(number_shape("mask", ElementType::i32, Use::read)).rows = signature.lines;
  return signature;
}

}  // namespace shoal::generator
