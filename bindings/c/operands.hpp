// Gives C's untyped pointers the types that C++ takes.
#pragma once

#include <cstdint>
#include <optional>

#include <shoal/arguments.hpp>
#include <shoal/types.hpp>

namespace shoal::c {

/// With `indirect`, `data` is an array of pointers.
Operand typed_operand(ElementType element, const void* data, bool indirect,
                      std::optional<std::int64_t> stride = {}, std::optional<std::int64_t> ld = {});

/// Reads one element. It is unset if `data` is null.
Scalar typed_scalar(Type type, const void* data);

}  // namespace shoal::c
