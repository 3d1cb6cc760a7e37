#pragma once

#include "operands/layout.cuh"
#include "operands/tile.cuh"

namespace shoal::device {

// System k of an operand, where it lies.
//
// This and the other views of a matrix give their part from(i, j) on. Constant steps from there become part
// of an instruction's address, where the compiler would work a whole index out for each.
template <class K, class P>
class InMemory {
  using T = typename K::Element;
  using Memory = Global<T, P, K::m>;

 public:
  using Stored = P;
  static constexpr bool by_rows = Memory::columns_adjacent;

  SHOAL_DEVICE InMemory(const Operand& operand, Index k, int ld = 0)
      : memory_(operand, ld), data_(memory_.system(k)) {}

  SHOAL_DEVICE T& entry(int i, Index j) const { return data_[memory_.offset(i, j)]; }
  SHOAL_DEVICE T load(int i, int j) const { return entry(i, j); }
  SHOAL_DEVICE void store(int i, int j, T value) const { entry(i, j) = value; }
  // To shared memory. Complete after await_copies().
  SHOAL_DEVICE void fetch(T& to, int i, int j) const { fetch_entry(to, entry(i, j)); }
  SHOAL_DEVICE const T* address() const { return data_; }

  SHOAL_DEVICE InMemory from(int i, int j) const {
    InMemory part = *this;
    part.data_ += memory_.offset(i, j);
    return part;
  }

 private:
  Memory memory_;
  T* data_;
};

}  // namespace shoal::device
