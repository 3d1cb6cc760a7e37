#include "operands.hpp"

#include <cstring>

namespace shoal::c {

Operand typed_operand(ElementType element, const void* data, bool indirect,
                      std::optional<std::int64_t> stride, std::optional<std::int64_t> ld) {
  const auto typed = [&]<class T>(T) {
    return indirect ? Operand(static_cast<T* const*>(data), stride, ld)
                    : Operand(static_cast<T*>(const_cast<void*>(data)), stride, ld);
  };
  return element == ElementType::i32 ? typed(std::int32_t{})
                                     : with_element(static_cast<Type>(element), typed);
}

Scalar typed_scalar(Type type, const void* data) {
  if (data == nullptr) return {};
  return with_element(type, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), data, sizeof value);
    return Scalar(value);
  });
}

}  // namespace shoal::c
