// A tile is a block's matrices in shared memory. The generator plans it, padded against bank conflicts, and
// emits it as a struct P: `offset` in bytes, and the strides `system`, `row` and `column` in elements.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

template <class P, class T>
SHOAL_DEVICE T* tile_entry(int k, int i, int j) {
  return reinterpret_cast<T*>(shared_memory() + P::offset) + (k * P::system + i * P::row) + j * P::column;
}

// A team in the user's kernel brings its own memory, where any other has its number in the block.
template <class P, class T>
SHOAL_DEVICE T* tile_entry(unsigned char* scratch, int i, int j) {
  return reinterpret_cast<T*>(scratch + P::offset) + i * P::row + j * P::column;
}

template <bool Embedded>
struct PlaceType {
  using Type = int;
};
template <>
struct PlaceType<true> {
  using Type = unsigned char*;
};
template <class K>
using Place = typename PlaceType<K::embedded>::Type;

enum class Way { in, out };

// Complete after await_copies(). A complex entry goes as two words, as nothing aligns it to its whole size.
template <class T>
SHOAL_DEVICE void fetch_entry(T& to, const T& from) {
  if constexpr (Parts<T>::count == 1) {
    copy_async(&to, &from);
  } else {
    copy_async(&to.re, &from.re);
    copy_async(&to.im, &from.im);
  }
}

}  // namespace shoal::device
