// What a problem reads and writes. The checks of a call, the kernel's parameter, the group, the bindings and
// the benchmark's buffers all work from it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::generator {

constexpr ElementType element_type(Type type) { return static_cast<ElementType>(type); }
constexpr int element_bytes(ElementType type) {
  return type == ElementType::i32 ? 4 : element_bytes(static_cast<Type>(type));
}

/// Which list of a mixed batch says where each system's part of an operand lies.
enum class Places { none, matrices, sides, vectors };

/// One system's part of an operand, as it is stored.
struct Shape {
  std::string_view name;  // of its member of shoal::Arguments
  ElementType element = ElementType::f64;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  Layout layout = {};
  const FieldOf<Layout>* field = nullptr;  // that gives the layout, if one does
  bool read = false;                       // so is an output that a mask may leave as it was
  bool written = false;
  bool optional = false;
  bool scaled_by_beta = false;   // so it is not read where beta is 0
  bool clears_rest = false;      // where only a part of it is computed, the rest is written with zeros
  bool one_number = false;       // whatever the sizes
  Places places = Places::none;  // always, unless the problem is mixed
  /// The input whose place it may take.
  std::string_view may_be = {};
  /// Whether a failed system then leaves that input as it was, so that only info can tell.
  bool spares_on_failure = false;
  /// An earlier input. If the systems share that by a stride of 0, they share this too.
  std::string_view goes_with = {};
  /// What a system of order 0 gets.
  std::optional<int> when_empty = {};

  [[nodiscard]] bool listed() const { return places != Places::none; }
};

enum class Use { read, written, both };

/// An operand of the problem's type, named after the field that gives its layout.
Shape matrix_shape(const Problem& problem, const FieldOf<Layout>& field, std::int64_t rows,
                   std::int64_t columns, Use use);
Shape vector_shape(std::string_view name, ElementType element, std::int64_t size, Use use);
Shape number_shape(std::string_view name, ElementType element, Use use, std::optional<int> when_empty = {});

/// Refuses one that does not hold the shape, or is too large.
void check_leading_dimension(std::string_view operand, const Shape& shape, std::int64_t ld);

/// How a call may give alpha or beta.
struct ScalarUse {
  double usual = 1;
  /// Why it must be real even in a complex problem, if it must: "... has an imaginary part, so ...".
  std::string_view real_because = {};
};

struct Signature {
  /// Kernels take them in this order.
  std::vector<Shape> operands;
  /// Whether a system can fail, so that the call takes info and failures.
  bool info = false;
  std::optional<ScalarUse> alpha = {};
  std::optional<ScalarUse> beta = {};
  /// A size that kernels may take from their launch, so that one serves many problems.
  std::int64_t length = 0;
  /// The systems in each member of a batch. A launch counts systems, and so do info and the mask.
  std::int64_t lines = 1;

  /// Null if there is none.
  [[nodiscard]] const Shape* find(std::string_view name) const;
};

/// The operation's, with what a mask and a mixed batch add to any.
Signature signature_of(const Problem& problem);

}  // namespace shoal::generator
