// Gives C's untyped pointers the types that C++ takes.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>

#include <shoal/arguments.hpp>
#include <shoal/types.hpp>

namespace shoal::c {

/// Calls use(T{}) with the type's T.
template <class Use>
auto with_element(Type type, const Use& use) {
  switch (type) {
    case Type::f32: return use(float{});
    case Type::f64: return use(double{});
    case Type::c64: return use(std::complex<float>{});
    case Type::c128: break;
  }
  return use(std::complex<double>{});
}

/// With `indirect`, `data` is an array of pointers.
Operand typed_operand(ElementType element, const void* data, bool indirect,
                      std::optional<std::int64_t> stride = {}, std::optional<std::int64_t> ld = {});

/// Reads one element. It is unset if `data` is null.
Scalar typed_scalar(Type type, const void* data);

}  // namespace shoal::c
