// One system's operands, whose sizes may come with the launch.
#pragma once

#include "base/report.cuh"
#include "operands/layout.cuh"

namespace shoal::device {

// K has 0 for a size that is not compiled in.
template <class K>
SHOAL_DEVICE int length_of(const Arguments& arguments) {
  return K::length > 0 ? K::length : arguments.length;
}
template <class K>
SHOAL_DEVICE int nrhs_of(const Arguments& arguments) {
  return K::nrhs > 0 ? K::nrhs : arguments.nrhs;
}

// The system that a thread works on. One past the end of the launch reads the last system, and writes
// nothing.
template <class K>
struct Assignment {
  SHOAL_DEVICE Assignment(const Arguments& arguments, Index number)
      : k(smaller(number, arguments.end - 1)), wanted(number < arguments.end && is_wanted<K>(arguments, k)) {}

  // For the block's system `index`.
  static SHOAL_DEVICE Assignment in_block(const Arguments& arguments, int index) {
    return {arguments, arguments.first + static_cast<Index>(block_index()) * K::systems + index};
  }

  Index k;
  bool wanted;
};

// System k of operand P, in global memory. Where a member of the batch has several lines, that is one column.
template <class K, class P, class T = typename K::Element>
class View {
  using Memory = Global<T, P, 0>;

 public:
  SHOAL_DEVICE View(const Arguments& arguments, Index k, int rows, int columns = 1)
      : memory_(arguments.operands[P::at], !Memory::columns_adjacent ? rows : K::lines * columns) {
    // An operand with no entries has no array of pointers.
    if (P::layout == Layout::pointers && (rows <= 0 || columns <= 0)) return;
    data_ = memory_.system(k / K::lines);
    if (K::lines > 1 && P::layout != Layout::shared) data_ += memory_.offset(0, k % K::lines);
  }

  SHOAL_DEVICE T& operator()(int i, int j = 0) const { return data_[memory_.offset(i, j)]; }
  SHOAL_DEVICE T load(bool wanted, int i, int j = 0, T otherwise = {}) const {
    return load_if(wanted, data_ + memory_.offset(i, j), otherwise);
  }
  SHOAL_DEVICE void store(bool wanted, int i, int j, T value) const {
    store_if(wanted, data_ + memory_.offset(i, j), value);
  }
  SHOAL_DEVICE const T* address() const { return data_; }

  // Constant steps from there cost less than a whole index for each entry.
  SHOAL_DEVICE View from(int i, int j) const {
    View part = *this;
    part.data_ = data_ + memory_.offset(i, j);
    return part;
  }

 private:
  Memory memory_;
  T* data_ = nullptr;
};

// The same for a column-major matrix in shared memory.
template <class T>
struct OnChip {
  SHOAL_DEVICE T& operator()(int i, int j = 0) const { return data[j * ld + i]; }
  SHOAL_DEVICE T load(bool wanted, int i, int j = 0, T otherwise = {}) const {
    if (wanted) otherwise = (*this)(i, j);
    return otherwise;
  }
  SHOAL_DEVICE void store(bool wanted, int i, int j, T value) const {
    if (wanted) (*this)(i, j) = value;
  }

  SHOAL_DEVICE OnChip from(int i, int j) const { return {data + (j * ld + i), ld}; }

  T* data;
  int ld;
};

// A system's b and x.
template <class K>
struct Sides {
  using T = typename K::Element;

  SHOAL_DEVICE Sides(const Arguments& arguments, Index k, int rows)
      : columns(nrhs_of<K>(arguments)), b(arguments, k, rows, columns), x(arguments, k, rows, columns) {}

  // A failed system keeps its b, and fills a separate x with NaN.
  SHOAL_DEVICE bool writes(int info) const { return info == 0 || b.address() != x.address(); }
  static SHOAL_DEVICE T shown(T value, int info) { return pick(info == 0, value, not_a_number<T>()); }

  int columns;
  View<K, typename K::B> b;
  View<K, typename K::X> x;
};

}  // namespace shoal::device
