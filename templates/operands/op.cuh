#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

enum class Op { none, transpose, adjoint };

// Entry (i, j) of op(source).
template <Op Which, class Source>
SHOAL_DEVICE auto load_entry(const Source& source, int i, int j) {
  if constexpr (Which == Op::none) {
    return source.load(i, j);
  } else if constexpr (Which == Op::transpose) {
    return source.load(j, i);
  } else {
    return conjugate(source.load(j, i));
  }
}

template <Op Which, class Source>
struct Applied {
  Source source;

  SHOAL_DEVICE auto load(int i, int j) const { return load_entry<Which>(source, i, j); }
  SHOAL_DEVICE Applied from(int i, int j) const {
    return {Which == Op::none ? source.from(i, j) : source.from(j, i)};
  }
};

}  // namespace shoal::device
