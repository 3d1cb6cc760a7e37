// A block that loads its systems and only then computes would wait for memory with its registers idle.
// Blocks start in order, so each asks the L2 cache for the Systems of the one that is Ahead places later.
#pragma once

#include "operands/layout.cuh"

namespace shoal::device {

// Does nothing for an operand with gaps, whose span may be mostly other data.
template <class K, class P, int Width, int Systems, int Ahead>
SHOAL_DEVICE void prefetch(const Arguments& arguments, const Operand& operand) {
  using T = typename K::Element;
  using Memory = Global<T, P, K::m>;
  static_assert(Ahead > 0, "a prefetch may start just before its first system");
  [[maybe_unused]] const Memory memory(operand, Width);
  [[maybe_unused]] const Index first =
      arguments.first + (static_cast<Index>(block_index()) + Ahead) * Systems;
  if constexpr (P::listed && Memory::template packed<Width>) {
    if (thread_index() < Systems && first + thread_index() < arguments.end)
      prefetch_bytes(memory.system(first + thread_index()), sizeof(T) * K::m * Width);
  } else if constexpr (Memory::template may_be_dense<Width>) {
    if (thread_index() == 0 && first + Systems <= arguments.end && memory.dense(Width))
      prefetch_bytes(memory.system(first), sizeof(T) * Systems * K::m * Width);
  }
}

}  // namespace shoal::device
