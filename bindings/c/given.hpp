// Reads the numbers and structs that a C caller gives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>

#include <shoal/engine.hpp>

#include "status.hpp"

namespace shoal::c {

/// Refuses with "NAME is VALUE, REST".
[[noreturn]] void refuse_value(const std::string& name, std::int64_t value, const std::string& rest,
                               shoalStatus_t status = SHOAL_STATUS_INVALID_VALUE);

void check_count(const char* name, std::int64_t value);

/// `choices` are in the order of C's numbers.
template <class Enum>
Enum chosen(const char* name, int value, std::initializer_list<Enum> choices, const char* spellings) {
  if (value >= 0 && value < std::ssize(choices)) return choices.begin()[value];
  refuse_value(name, value, std::string("but must be ") + spellings);
}

Op op_of(const char* name, shoalOperation_t op);
Device device_of(const char* name, int device);
/// Null gives the defaults.
EngineOptions engine_options(const shoalOptions_t* given);

/// The caller's struct, which may be from an earlier or a later release, as this release's. `first_size` is
/// that of the first release that had it.
template <class Struct>
Struct current_form(const char* name, const Struct* given, const char* type, std::size_t first_size) {
  constexpr std::size_t largest_size = 4096;
  const std::size_t size = required(name, given).size;
  if (size < first_size || size > largest_size || size % alignof(Struct) != 0)
    refuse(name + (".size is " + std::to_string(size)) + ", but must be sizeof(" + type + ")");
  const std::size_t known = std::min(size, sizeof(Struct));
  const std::span unknown(reinterpret_cast<const char*>(given) + known, size - known);
  if (std::ranges::any_of(unknown, [](char byte) { return byte != 0; }))
    refuse(std::string(name) + " sets a field that only a later release of Shoal has");
  Struct current{};
  std::memcpy(&current, given, known);
  return current;
}

}  // namespace shoal::c
