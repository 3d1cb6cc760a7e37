// The checks of a call against its contract. No function here allocates unless it throws.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include <shoal/arguments.hpp>
#include <shoal/stream.hpp>

#include "plan/contract.hpp"
#include "plan/footprint.hpp"

namespace shoal::detail {

class Backend;

/// An item for each list of a mixed batch.
template <class Item>
struct PerList : std::array<Item, 4> {
  Item& operator[](generator::Places list) { return this->at(static_cast<std::size_t>(list)); }
  const Item& operator[](generator::Places list) const { return this->at(static_cast<std::size_t>(list)); }
};

/// The elements that a mixed batch's operands cover. Empty for an array of pointers.
using Coverage = PerList<std::vector<Lattice>>;

/// What the checks of a call can use beyond its problem.
struct Site {
  const Coverage* coverage = nullptr;  // of a mixed batch
  const Backend* backend = nullptr;    // which must reach the operands, if it is given
  Stream stream = {};
};

/// Refuses an imaginary part for a real type.
void check_scalar(std::string_view name, const Scalar& scalar, Type type);

/// What holds even if there is nothing to compute: a count that is not negative, and no argument that the
/// operation does not take.
void check_call(const Contract& contract, const Arguments& arguments);

/// The address and the batch stride of each role, with every default filled in; a null address for one with
/// no entries, or that is optional and not given. Needs check_call, a batch that is not empty, and the
/// contract of a problem from work_of.
PerOperand<device::Operand> checked_operands(const Contract& contract, const Arguments& arguments,
                                             const Site& site = {});

/// The same, as a kernel's arguments for the whole batch.
device::Arguments kernel_arguments(const Contract& contract, const Arguments& arguments,
                                   const Site& site = {});

/// Of alpha or beta, as a kernel takes it.
device::Number number_of(const Scalar& scalar, const std::optional<generator::ScalarUse>& use);

/// With any open leading dimension filled in, for an operand from checked_operands.
inline Layout layout_in_call(const Role& role, const device::Operand& operand) {
  return operand.ld == 0 ? role.layout : generator::with_ld(role.layout.kind(), operand.ld);
}

/// One matrix. An interleaved one's is in units of its stride.
inline Lattice matrix_lattice(const Layout& layout, std::int64_t rows, std::int64_t columns) {
  const bool by_rows = layout.kind() == Layout::Kind::row_major;
  return {.length = by_rows ? columns : rows,
          .count = by_rows ? rows : columns,
          .ld = generator::leading_dimension(layout, rows, columns)};
}

/// Of an operand from checked_operands that is not listed, nor null. For an array of pointers, of the array.
Footprint footprint_of(const Role& role, const device::Operand& operand, std::int64_t batch);

}  // namespace shoal::detail
