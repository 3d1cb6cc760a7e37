// What each operand of a call must be.
#pragma once

#include <vector>

#include <shoal/arguments.hpp>
#include <shoal/stream.hpp>

#include "base/arguments.cuh"
#include "plan/footprint.hpp"
#include "problem/operands.hpp"

namespace shoal::detail {

using generator::PerOperand;

struct Role : generator::Shape {
  Operand Arguments::*member = nullptr;
  Element element = Element::f64;
};

inline Operand Arguments::*member_of(generator::Slot slot) {
  constexpr Operand Arguments::*members[] = {
      &Arguments::a,     &Arguments::pivots,  &Arguments::b,      &Arguments::x,     &Arguments::y,
      &Arguments::c,     &Arguments::tau,     &Arguments::det,    &Arguments::sign,  &Arguments::logarithm,
      &Arguments::rcond, &Arguments::factors, &Arguments::alphas, &Arguments::betas, &Arguments::mask};
  return members[static_cast<int>(slot)];
}

inline PerOperand<Role> roles_of(const generator::Problem& problem) {
  static_assert(static_cast<int>(Element::c128) == static_cast<int>(Type::c128));
  PerOperand<Role> roles;
  for (const generator::Shape& shape : generator::operands_of(problem)) {
    const bool integers = generator::holds_integers(shape.slot);
    roles.push_back(
        {shape, member_of(shape.slot),
         integers ? Element::i32 : static_cast<Element>(generator::type_of(shape.slot, problem))});
  }
  return roles;
}

/// One matrix, in a layout other than interleaved.
inline Lattice matrix_lattice(const Layout& layout, std::int64_t rows, std::int64_t columns) {
  const bool by_rows = layout.kind() == Layout::Kind::row_major;
  return {.length = by_rows ? columns : rows,
          .count = by_rows ? rows : columns,
          .ld = generator::leading_dimension(layout, rows, columns)};
}

/// The elements that a mixed batch's operands cover. Empty for an array of pointers.
struct Places {
  std::vector<Lattice> matrices;
  std::vector<Lattice> sides;
  std::vector<Lattice> pivots;
};

class Backend;

/// What the checks of a call can use beyond its problem.
struct Site {
  const Places* places = nullptr;    // of a mixed batch
  const Backend* backend = nullptr;  // which must reach the operands, if it is given
  Stream stream = {};
};

/// Of an operand from checked_operands that is not listed, nor null. For an array of pointers, of the array.
Footprint footprint_of(const Role& role, const device::Operand& operand, std::int64_t batch);

/// The address and the batch stride of each of roles_of(problem), with every default filled in; a null
/// address for one with no entries, or that is optional and not given. Needs check_call, and a batch and a
/// problem (from work_of) that are not empty. Allocates only if it throws.
PerOperand<device::Operand> checked_operands(const generator::Problem& problem, const PerOperand<Role>& roles,
                                             const Arguments& arguments, const Site& site = {});

}  // namespace shoal::detail
