// A rectangular part of an array of three axes, and its way between a file and memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "array.hpp"

namespace shoal::files {

/// System, row and column. An array with fewer axes has an extent of 1 on the others.
using Index = std::array<std::int64_t, 3>;

struct ArraySlice {
  Index first = {};
  Index count = {};

  [[nodiscard]] std::int64_t size() const { return count[0] * count[1] * count[2]; }
};

/// Calls `visit(place in the array, place in the packed slice, length)` for each stretch of the slice that is
/// contiguous in a C-order array.
template <class Visit>
void for_each_run(const Index& extents, const ArraySlice& slice, Visit visit) {
  auto [planes, rows, length] = slice.count;
  if (length == extents[2]) {
    length *= rows;
    rows = 1;
    if (slice.count[1] == extents[1]) {
      length *= planes;
      planes = 1;
    }
  }
  for (std::int64_t k = 0; k < planes; ++k) {
    for (std::int64_t i = 0; i < rows; ++i) {
      const std::int64_t row = (slice.first[0] + k) * extents[1] + slice.first[1] + i;
      visit(row * extents[2] + slice.first[2], (k * rows + i) * length, length);
    }
  }
}

/// Calls `take(k, i, j, value)` for each element of the slice, counting from its corner.
template <class Take>
void read_slice(Array& array, Index extents, ArraySlice slice, std::vector<Value>& scratch, Take take) {
  // Fortran order is C order with the axes reversed.
  const bool reversed = array.info().fortran_order;
  if (reversed) {
    for (Index* axes : {&extents, &slice.first, &slice.count}) std::swap(axes->front(), axes->back());
  }
  if (std::ssize(scratch) < slice.size()) scratch.resize(slice.size());
  for_each_run(extents, slice, [&](std::int64_t from, std::int64_t to, std::int64_t length) {
    array.read(from, std::span(scratch).subspan(to, length));
  });
  const Value* value = scratch.data();
  for (std::int64_t slow = 0; slow < slice.count[0]; ++slow) {
    for (std::int64_t i = 0; i < slice.count[1]; ++i) {
      for (std::int64_t fast = 0; fast < slice.count[2]; ++fast) {
        take(reversed ? fast : slow, i, reversed ? slow : fast, *value++);
      }
    }
  }
}

}  // namespace shoal::files
