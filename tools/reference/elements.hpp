// Between a Matrix's values and the elements of an operand, whose type is known only at run time.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <shoal/arguments.hpp>

#include "matrix.hpp"

namespace shoal::reference {

void write_element(ElementType type, Value value, std::byte* to);
Value read_element(ElementType type, const std::byte* from);

struct Access {
  bool writable = true;
  bool indirect = false;  // the address is that of an array of pointers
  std::optional<Index> stride = {};
  std::optional<Index> ld = {};
};

/// The leading dimension that tests and timings give where a layout leaves it open: two more than packed.
std::optional<Index> ld_at_launch(const Layout& layout, Index rows, Index columns);
/// That, or else the layout's own.
Index ld_in_memory(const Layout& layout, Index rows, Index columns);

Operand operand_at(ElementType type, void* address, const Access& access = {});

Operand& operand_named(Arguments& arguments, std::string_view name);

}  // namespace shoal::reference
