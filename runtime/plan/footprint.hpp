// The memory that an operand covers, and whether two such share a byte.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace shoal::detail {

/// In elements: for each of `systems` that start `stride` apart, `count` runs of `length` that start `ld`
/// apart. It is never empty.
struct Lattice {
  std::int64_t start = 0;
  std::int64_t length = 1;
  std::int64_t count = 1;
  std::int64_t ld = 0;
  std::int64_t systems = 1;
  std::int64_t stride = 0;

  [[nodiscard]] std::int64_t end() const {
    return start + (systems - 1) * stride + (count - 1) * ld + length;
  }
  friend auto operator<=>(const Lattice&, const Lattice&) = default;
};

struct Footprint {
  const void* address = nullptr;
  int element_bytes = 1;
  Lattice lattice = {};
  /// If there are any, they replace the lattice. They come from in_order.
  std::span<const Lattice> listed = {};
};

/// From a footprint's address to the end of its last byte. Most operands are told apart by these alone.
struct Bounds {
  std::uintptr_t start = 0;
  std::uintptr_t bytes = 0;

  [[nodiscard]] bool meet(const Bounds& other) const {
    return start <= other.start ? other.start - start < bytes : start - other.start < other.bytes;
  }
};

inline Bounds bounds_of(const Footprint& footprint) {
  const Lattice& last = footprint.listed.empty() ? footprint.lattice : footprint.listed.back();
  return {reinterpret_cast<std::uintptr_t>(footprint.address),
          static_cast<std::uintptr_t>(last.end()) * footprint.element_bytes};
}

/// Exact, and never allocates. Its time does not grow with the number of systems, unless the operands lie
/// between each other's and those of one are listed.
bool overlap(const Footprint& one, const Footprint& other);

struct OrderedMatrices {
  std::vector<Lattice> lattices;  // each ends before the next starts
  /// Two of the given matrices that share an element, by their indices, if there are any.
  std::optional<std::pair<std::size_t, std::size_t>> clash;
};

/// The elements of some single matrices. Those with a length or count of 0 are left out.
OrderedMatrices in_order(std::span<const Lattice> matrices);

}  // namespace shoal::detail
