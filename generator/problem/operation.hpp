// An operation is a value: its fields, its limits, what it reads and writes, and how it can be computed.
// The families in operations/ define them as constants, so they are there before any constructor runs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <typeinfo>

#include "problem/field.hpp"

namespace shoal::generator {

class Method;
class Problem;
struct Signature;

/// A field, as one operation has it.
struct Key {
  const Field* field = nullptr;
  const Field* follows = nullptr;  // an earlier key, whose value it takes unless it is given one
  bool in_text = true;             // whether the text form takes it
};

/// With the member of a descriptor that gives its value, if there is one.
template <class Descriptor>
struct KeyOf : Key {
  std::optional<Value> (*read)(const Descriptor&) = nullptr;

  constexpr KeyOf(Key key, decltype(read) reader = nullptr) : Key(key), read(reader) {}

  [[nodiscard]] constexpr KeyOf following(const Field& earlier) const { return {{field, &earlier}, read}; }
  [[nodiscard]] constexpr KeyOf not_in_text() const { return {{field, follows, false}, read}; }
};

template <class Owner, class Member>
Owner owner_of(Member Owner::*);

template <class T, class Member>
std::optional<Value> given_value(const Member& member) {
  return to_value(T(member));
}

template <class T, class Member>
std::optional<Value> given_value(const std::optional<Member>& member) {
  return member ? given_value<T>(*member) : std::nullopt;
}

/// `key<&D::n>(field::n)`, or for a member of a member `key<&D::assembly, &Assembly::rhs>(field::rhs)`.
template <auto Member, auto... Inner, class T>
constexpr auto key(const FieldOf<T>& field) {
  using Descriptor = decltype(owner_of(Member));
  return KeyOf<Descriptor>(
      {&field}, [](const Descriptor& given) { return given_value<T>(((given.*Member).*....*Inner)); });
}

struct Fields {
  /// In the order of the text form, n first.
  std::span<const Key> keys;
  const std::type_info* descriptor = nullptr;
  /// What such a descriptor gives for keys[index].
  std::optional<Value> (*read)(const void* descriptor, std::size_t index) = nullptr;
};

template <class Descriptor, std::size_t Count>
Descriptor descriptor_of(const KeyOf<Descriptor> (&)[Count]);

template <const auto& Keys>
inline constexpr auto plain_keys = [] {
  std::array<Key, std::size(Keys)> keys;
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<const Key&>(Keys[i]);
  return keys;
}();

/// From a constant array of KeyOf.
template <const auto& Keys>
constexpr Fields fields() {
  using Descriptor = decltype(descriptor_of(Keys));
  return {plain_keys<Keys>, &typeid(Descriptor), [](const void* descriptor, std::size_t index) {
            const auto read = Keys[index].read;
            return read == nullptr ? std::nullopt : read(*static_cast<const Descriptor*>(descriptor));
          }};
}

struct Limit {
  int largest = 512;                                            // of each size
  std::string_view instead = "cuSOLVER, through shoal::large";  // what to use past it
};

struct Operation {
  std::string_view name;
  std::string_view family;
  Fields fields;
  Limit limit = {};
  /// Refuses fields that do not go together. Each is already in range.
  void (*check)(const Problem&) = nullptr;
  Signature (*signature)(const Problem&) = nullptr;
  /// What is left to do with nrhs = 0 and keep_factors.
  const Operation* without_rhs = nullptr;
  /// One for each Algorithm that it takes. `automatic` is the first that prefers the problem, else the last.
  std::span<const Method* const> methods;
};

/// Defined in operations/all.cpp.
std::span<const Operation* const> all_operations();

/// In any letter case; null if there is none.
const Operation* find_operation(std::string_view name);

}  // namespace shoal::generator
