// The fields of problems. Each is a key of the text form. Those that only one family has are in its folder.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include <shoal/types.hpp>

#include "problem/user_source.hpp"

namespace shoal::generator {

/// The words of one enumeration, in the order of its values.
struct Vocabulary {
  std::string_view subject = {};
  std::span<const std::string_view> words = {};

  /// Each refuses what is not in the list.
  [[nodiscard]] std::string_view word(std::int64_t value) const;
  [[nodiscard]] std::int64_t value(std::string_view word) const;
};

namespace words {
inline constexpr std::string_view types[] = {"f32", "f64", "c64", "c128"};
inline constexpr std::string_view ops[] = {"none", "transpose", "adjoint"};
inline constexpr std::string_view sides[] = {"left", "right"};
inline constexpr std::string_view triangles[] = {"lower", "upper"};
inline constexpr std::string_view algorithms[] = {"automatic", "cramer", "unrolled", "registers",
                                                  "block",     "tiled",  "huard",    "left-looking"};
}  // namespace words

/// Flags and enumerations are held as numbers.
using Value = std::variant<std::int64_t, Layout, UserSource>;

template <class T>
Value to_value(const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    return static_cast<std::int64_t>(value);
  } else {
    return Value(std::in_place_type<std::conditional_t<std::is_same_v<T, Layout>, Layout, UserSource>>,
                 value);
  }
}

template <class T>
T from_value(const Value& value) {
  return static_cast<T>(std::get<std::conditional_t<std::is_scalar_v<T>, std::int64_t, T>>(value));
}

/// A field is known by its address.
struct Field {
  /// A size is compiled in, and is within the operation's limit. A flag may be written as its key alone.
  enum class Kind { size, number, word, flag, layout, source };

  std::string_view name;
  Kind kind = Kind::number;
  std::int64_t usual_number = 0;
  Vocabulary vocabulary = {};

  /// What it is where it is not given, and in a problem whose operation does not have it.
  [[nodiscard]] Value usual() const;
};

template <class T>
struct FieldOf : Field {};

constexpr FieldOf<std::int64_t> size_field(std::string_view name) { return {{name, Field::Kind::size}}; }
constexpr FieldOf<std::int64_t> number_field(std::string_view name, std::int64_t usual) {
  return {{name, Field::Kind::number, usual}};
}
constexpr FieldOf<bool> flag_field(std::string_view name) { return {{name, Field::Kind::flag}}; }
constexpr FieldOf<Layout> layout_field(std::string_view name) { return {{name, Field::Kind::layout}}; }
/// Its first word is the usual one.
template <class Enum>
constexpr FieldOf<Enum> word_field(std::string_view name, std::span<const std::string_view> words) {
  return {{name, Field::Kind::word, 0, {name, words}}};
}

namespace field {
inline constexpr auto m = size_field("m");
inline constexpr auto n = size_field("n");
inline constexpr auto nrhs = number_field("nrhs", 1);
inline constexpr auto triangle = word_field<Triangle>("triangle", words::triangles);
inline constexpr auto op = word_field<Op>("op", words::ops);
inline constexpr auto a = layout_field("a");
inline constexpr auto b = layout_field("b");
inline constexpr auto x = layout_field("x");
inline constexpr auto v = layout_field("v");
inline constexpr auto keep_factors = flag_field("keep_factors");
inline constexpr auto algorithm = word_field<Algorithm>("algorithm", words::algorithms);
inline constexpr auto shifted = flag_field("shifted");
inline constexpr auto masked = flag_field("masked");
/// The problem serves the systems of a mixed batch whose order is n, or is padded to that of n.
inline constexpr auto mixed = flag_field("mixed");
inline constexpr auto rhs = flag_field("rhs");
inline constexpr auto consume = flag_field("consume");
inline constexpr auto data_bytes = number_field("data_bytes", 0);
inline constexpr FieldOf<UserSource> assembly{{"assembly", Field::Kind::source}};
}  // namespace field

}  // namespace shoal::generator
