// NumPy's element types.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "array.hpp"

namespace shoal::files {

struct Dtype {
  /// Turns the bytes of values.size() elements into values. It may change the bytes.
  using Decode = void (*)(char* bytes, bool swapped, std::span<Value> values);

  std::string_view code;  // kind and width, such as "f8"
  int bytes = 0;
  Type type = Type::f64;
  Decode decode = nullptr;
  bool swapped = false;  // whether the byte order is not this machine's
};

/// From the `descr` of a .npy header, such as "<f8". Nothing for a type that cannot be solved.
std::optional<Dtype> parse_dtype(std::string_view descr);

/// The type in this machine's byte order.
Dtype dtype_of(Type type);
Dtype int32_dtype();

std::string descr_of(const Dtype& dtype);

/// The narrowest type that holds both.
Type promote(Type left, Type right);

}  // namespace shoal::files
