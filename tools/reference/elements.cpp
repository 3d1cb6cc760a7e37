#include "elements.hpp"

#include <algorithm>
#include <cstring>

#include "problem/problem.hpp"

namespace shoal::reference {
namespace {

template <class Visit>
auto with_element(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::f32: return visit(float{});
    case ElementType::f64: return visit(double{});
    case ElementType::c64: return visit(std::complex<float>{});
    case ElementType::c128: return visit(std::complex<double>{});
    case ElementType::i32: break;
  }
  return visit(std::int32_t{});
}

}  // namespace

void write_element(ElementType type, Value value, std::byte* to) {
  with_element(type, [&]<class T>(T element) {
    if constexpr (std::is_arithmetic_v<T>) {
      element = static_cast<T>(value.real());
    } else {
      element = T(value);
    }
    std::memcpy(to, &element, sizeof element);
  });
}

Value read_element(ElementType type, const std::byte* from) {
  return with_element(type, [&](auto element) {
    std::memcpy(static_cast<void*>(&element), from, sizeof element);
    return Value(element);
  });
}

std::optional<Index> ld_at_launch(const Layout& layout, Index rows, Index columns) {
  if (!generator::is_open(layout)) return {};
  return (layout.kind() == Layout::Kind::row_major ? columns : rows) + 2;
}

Index ld_in_memory(const Layout& layout, Index rows, Index columns) {
  return ld_at_launch(layout, rows, columns).value_or(generator::leading_dimension(layout, rows, columns));
}

Operand operand_at(ElementType type, void* address, const Access& access) {
  return with_element(type, [&]<class T>(T /*element*/) {
    if (access.indirect) {
      return access.writable ? Operand(static_cast<T* const*>(address), {}, access.ld)
                             : Operand(static_cast<const T* const*>(address), {}, access.ld);
    }
    return access.writable ? Operand(static_cast<T*>(address), access.stride, access.ld)
                           : Operand(static_cast<const T*>(address), access.stride, access.ld);
  });
}

Operand& operand_named(Arguments& arguments, std::string_view name) {
  return arguments.*std::ranges::find(operand_fields, name, &OperandField::name)->member;
}

}  // namespace shoal::reference
