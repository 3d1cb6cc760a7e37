// A tile is a block's matrices in shared memory. The generator plans it, padded against bank conflicts, and
// emits it as a struct P: `offset` in bytes, and the strides `system`, `row` and `column` in elements.
#pragma once

#include "intrinsics.cuh"

namespace shoal::device {

template <class P, class T>
SHOAL_DEVICE T* tile_entry(int k, int i, int j) {
  return reinterpret_cast<T*>(shared_memory() + P::offset) + (k * P::system + i * P::row) + j * P::column;
}

}  // namespace shoal::device
