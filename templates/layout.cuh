// Where an operand's entries lie in global memory. No other header knows what a layout means.
//
// An operand is described by a struct P of constants that the generator emits:
//   layout, ld   the layout and its leading dimension; an ld of 0 is the launch's nrhs
//   staged       whether it passes through shared memory, and if so the tile_* constants of access.cuh
#pragma once

#include "arguments.cuh"
#include "intrinsics.cuh"

namespace shoal::device {

enum class Layout { column_major, row_major, interleaved, pointers, shared };

template <class T, class P, int Rows>
class Global {
 public:
  // Which index neighbours in memory differ in; if neither of these, the row.
  static constexpr bool systems_adjacent = P::layout == Layout::interleaved;
  static constexpr bool columns_adjacent = P::layout == Layout::row_major;

  SHOAL_DEVICE Global(const Operand& operand, int nrhs) : operand_(operand), nrhs_(nrhs) {}

  // Entry (0, 0) of system k.
  SHOAL_DEVICE T* system(Index k) const {
    T* const data = static_cast<T*>(operand_.data);
    if constexpr (P::layout == Layout::pointers) {
      return in_global_memory(static_cast<T* const*>(operand_.data)[k]);
    } else if constexpr (P::layout == Layout::shared) {
      return data;
    } else {
      return data + k * (systems_adjacent ? 1 : operand_.stride);
    }
  }

  // From there to entry (i, j).
  SHOAL_DEVICE Index offset(int i, Index j) const {
    if constexpr (systems_adjacent) {
      return i * operand_.stride + j * Rows * operand_.stride;
    } else if constexpr (columns_adjacent) {
      return i * (P::ld != 0 ? P::ld : nrhs_) + j;
    } else {
      return j * P::ld + i;
    }
  }

  // To the e-th entry, in the order of memory, of the first Columns columns.
  template <int Columns>
  SHOAL_DEVICE Index offset_in_order(unsigned e) const {
    constexpr unsigned run = columns_adjacent ? Columns : Rows;
    if constexpr (systems_adjacent) {
      return e * operand_.stride;
    } else if constexpr (P::ld == run) {
      return e;
    } else {
      return columns_adjacent ? offset(e / run, e % run) : offset(e % run, e / run);
    }
  }

 private:
  Operand operand_;
  Index nrhs_;
};

}  // namespace shoal::device
