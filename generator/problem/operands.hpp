// The matrices that a problem reads and writes. Whatever treats them all alike works from this list.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "problem/problem.hpp"

namespace shoal::generator {

/// The field of shoal::Arguments that an operand comes in.
enum class Slot { a, pivots, b, x, y, c, tau, det, sign, logarithm, rcond, factors, alphas, betas, mask };
inline constexpr int slot_count = static_cast<int>(Slot::mask) + 1;

/// Whether a descriptor gives the operand's layout. The factors' follows from a's, and the others are packed
/// vectors or single numbers.
constexpr bool has_layout(Slot slot) { return slot <= Slot::c && slot != Slot::pivots; }

/// One system's part of an operand, as it is stored.
struct Shape {
  Slot slot = Slot::a;
  std::string_view name;
  Layout layout;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool read =
      false;  // a product's output is, unless beta is 0, and so is one that a mask may leave as it was
  bool written = false;
  bool optional = false;
  bool listed = false;  // a mixed batch's plan says where each system's part lies
};

/// At most one item for each operand of a problem. It never allocates, so a launch may use it.
template <class Item>
class PerOperand {
 public:
  void push_back(const Item& item) { items_.at(size_++) = item; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return items_.data() + size_; }
  const Item& operator[](std::size_t i) const { return items_[i]; }

 private:
  std::array<Item, 9> items_{};
  std::size_t size_ = 0;
};

std::string_view name(Slot slot);

/// Needs has_layout.
Layout Problem::*layout_field(Slot slot);

constexpr bool holds_integers(Slot slot) { return slot == Slot::pivots || slot == Slot::mask; }

/// The type of the entries of any other operand.
Type type_of(Slot slot, const Problem& problem);

/// A comes first, if it is stored.
PerOperand<Shape> operands_of(const Problem& problem);

}  // namespace shoal::generator
