// Where an operand's entries lie in global memory. No other header knows what a layout means.
//
// An operand is described by a struct P of constants that the generator emits:
//   layout, ld   the layout and its leading dimension; an ld of 0 is packed, at a size that comes with the
//   launch staged       whether it passes through shared memory, and if so its Tile
// and that may replace those of OperandDefaults.
#pragma once

#include "base/options.cuh"

namespace shoal::device {

enum class Layout { column_major, row_major, interleaved, pointers, shared };

// As an ld: each launch gives it with the operand.
constexpr Index open_ld = -1;

enum class Part { whole, lower, upper, strictly_lower, strictly_upper };

struct OperandDefaults {
  static constexpr bool transposed = false;  // entry (i, j) is the stored (j, i)
  static constexpr Part part = Part::whole;  // that may be read
  static constexpr bool listed = false;  // Operand::places has each system's offset, or its pointer's index
};

template <class P>
SHOAL_DEVICE bool is_read(int i, int j) {
  if (P::part == Part::whole) return true;
  if (i == j) return P::part == Part::lower || P::part == Part::upper;
  return (i > j) == (P::part == Part::lower || P::part == Part::strictly_lower);
}

// A Height of 0 comes with the launch, as the ld of an interleaved operand.
template <class T, class P, int Height>
class Global {
 public:
  // Which index neighbours in memory differ in; if neither of these, the row.
  static constexpr bool systems_adjacent = P::layout == Layout::interleaved;
  static constexpr bool columns_adjacent =
      !systems_adjacent && (P::layout == Layout::row_major) != P::transposed;

  SHOAL_DEVICE Global(const Operand& operand, int ld) : operand_(operand), ld_(ld) {}

  template <int Width>
  static constexpr bool packed = P::ld == (columns_adjacent ? Width : Height);

  // Whether matrices of Width columns can follow each other with no gap, and whether they do.
  template <int Width>
  static constexpr bool may_be_dense =
      !P::listed && (P::layout == Layout::column_major || P::layout == Layout::row_major) && packed<Width>;
  SHOAL_DEVICE bool dense(int width) const { return operand_.stride == Height * width; }

  // Entry (0, 0) of system k.
  SHOAL_DEVICE T* system(Index k) const {
    T* const data = static_cast<T*>(operand_.data);
    if constexpr (P::listed) k = operand_.places[k];
    if constexpr (P::layout == Layout::pointers) {
      return in_global_memory(static_cast<T* const*>(operand_.data)[k]);
    } else if constexpr (P::layout == Layout::shared) {
      return data;
    } else {
      return data + k * system_step();
    }
  }

  // From one system to the next, in the layouts that have a stride.
  SHOAL_DEVICE Index system_step() const { return systems_adjacent || P::listed ? 1 : operand_.stride; }

  // From there to entry (i, j).
  SHOAL_DEVICE Index offset(int i, Index j) const {
    if constexpr (systems_adjacent && P::transposed) {
      return (i * ld() + j) * operand_.stride;
    } else if constexpr (systems_adjacent) {
      return i * operand_.stride + j * (P::ld == 0 && Height > 0 ? Height : ld()) * operand_.stride;
    } else if constexpr (columns_adjacent) {
      return i * ld() + j;
    } else {
      return j * ld() + i;
    }
  }

  // To entry `first + step`, in the order of memory, of the first Width columns.
  template <int Width>
  SHOAL_DEVICE Index offset_in_order(unsigned first, int step) const {
    constexpr unsigned run = columns_adjacent ? Width : Height;
    if constexpr (systems_adjacent && !P::transposed && (P::ld == 0 || P::ld == Height)) {
      return first * operand_.stride + step * operand_.stride;
    } else if constexpr (!systems_adjacent && P::ld == run) {
      return static_cast<Index>(first) + step;
    } else {
      const unsigned e = first + step;
      return columns_adjacent ? offset(e / run, e % run) : offset(e % run, e / run);
    }
  }

 private:
  SHOAL_DEVICE Index ld() const { return P::ld == open_ld ? operand_.ld : P::ld != 0 ? P::ld : ld_; }

  Operand operand_;
  Index ld_;
};

}  // namespace shoal::device
