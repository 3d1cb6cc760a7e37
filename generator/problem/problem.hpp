// An operation, a type and a value for each of the operation's fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "problem/field.hpp"
#include "problem/operation.hpp"

namespace shoal::generator {

inline constexpr std::int64_t max_count = INT32_MAX;  // of right-hand sides, and of a leading dimension

class Problem {
 public:
  /// Has no operation, and may only be assigned to.
  Problem() = default;
  /// Asks `given` for each key, by its index. One that is not given follows another, or has its usual value.
  Problem(const Operation& operation, Type type,
          const std::function<std::optional<Value>(std::size_t)>& given);
  Problem(const Operation& operation, Type type, std::int64_t n);

  [[nodiscard]] const Operation& operation() const { return *operation_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] std::int64_t n() const { return std::get<std::int64_t>(values_.front()); }

  [[nodiscard]] bool has(const Field& field) const { return find(field) != nullptr; }
  /// The usual one, if the operation does not have the field.
  [[nodiscard]] Value value(const Field& field) const;
  template <class T>
  T operator[](const FieldOf<T>& field) const {
    return from_value<T>(value(field));
  }
  /// In the order of the operation's keys.
  [[nodiscard]] std::span<const Value> values() const { return values_; }

  /// The fields that follow this one do not change. Only the usual value is taken for one that it lacks.
  void set_value(const Field& field, Value value);
  template <class T>
  Problem& set(const FieldOf<T>& field, const std::type_identity_t<T>& value) {
    set_value(field, to_value(value));
    return *this;
  }
  Problem& set(Type type) {
    type_ = type;
    return *this;
  }
  template <class T>
  [[nodiscard]] Problem with(const FieldOf<T>& field, const std::type_identity_t<T>& value) const {
    return Problem(*this).set(field, value);
  }

  /// Another operation, with the fields that the two share.
  [[nodiscard]] Problem as(const Operation& other) const;

  friend bool operator==(const Problem&, const Problem&) = default;

 private:
  [[nodiscard]] const Value* find(const Field& field) const;

  const Operation* operation_ = nullptr;
  Type type_ = Type::f64;
  std::vector<Value> values_;
};

struct ProblemHash {
  std::size_t operator()(const Problem& problem) const noexcept;
};

/// Refuses a bad problem with Error::Kind::invalid_argument, and returns a good one in canonical form, in
/// which equal problems compare equal.
Problem checked(Problem problem);

/// What a key would be had it not been given.
Value usual_value(const Problem& problem, const Key& key);

/// What a kernel must compute for the problem. With no right-hand sides LAPACK still makes the factors that
/// are kept, and at order 0 some operands still have a value (Shape::when_empty). Any other problem with an
/// m, n or nrhs of 0 leaves nothing, except that the empty systems of a mixed batch get their info.
std::optional<Problem> work_of(const Problem& problem);

/// With every size set to the order, as each system of a mixed batch has them.
Problem with_order(Problem problem, std::int64_t order);

/// The order of the kernel that takes a system of a mixed batch. There are 48 of them.
std::int64_t padded_order(std::int64_t order);
inline constexpr int last_exact_order = 32;
inline bool pads(const Problem& problem) { return problem[field::mixed] && problem.n() > last_exact_order; }

/// The rows of A.
inline std::int64_t rows_of(const Problem& problem) {
  return problem.has(field::m) ? problem[field::m] : problem.n();
}

inline bool assembles(const Problem& problem) { return !problem[field::assembly].empty(); }
/// Whether the matrix that is worked on is never in memory.
inline bool forms_matrix(const Problem& problem) { return problem[field::shifted] || assembles(problem); }
Problem without_assembly(Problem problem);

/// The right-hand sides that a team holds at once. A count up to this is compiled in; a larger one is passed
/// at launch, and one kernel serves all such counts.
inline constexpr int max_panel = 4;
inline bool has_many_rhs(const Problem& problem) { return problem[field::nrhs] > max_panel; }

constexpr bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }
constexpr int real_bytes(Type type) { return type == Type::f32 || type == Type::c64 ? 4 : 8; }
constexpr int element_bytes(Type type) { return real_bytes(type) * (is_complex(type) ? 2 : 1); }
constexpr Type real_type(Type type) { return real_bytes(type) == 4 ? Type::f32 : Type::f64; }

constexpr bool is_open(const Layout& layout) { return layout.ld() == Layout::open; }

/// The leading dimension of a rows x columns operand, given or packed. The layout must not be open.
constexpr std::int64_t leading_dimension(const Layout& layout, std::int64_t rows, std::int64_t columns) {
  return layout.ld().value_or(layout.kind() == Layout::Kind::row_major ? columns : rows);
}

/// The layout of a kind.
Layout with_ld(Layout::Kind kind, std::optional<std::int64_t> ld);

}  // namespace shoal::generator
