#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// The last two give the whole of a Hermitian matrix from one triangle.
enum class Op { none, transpose, adjoint, from_lower, from_upper };

// Entry (i, j) of op(source).
template <Op Which, class Source>
SHOAL_DEVICE auto load_entry(const Source& source, int i, int j) {
  if constexpr (Which == Op::none) {
    return source.load(i, j);
  } else if constexpr (Which == Op::transpose) {
    return source.load(j, i);
  } else if constexpr (Which == Op::adjoint) {
    return conjugate(source.load(j, i));
  } else {
    const bool stored = (Which == Op::from_lower) == (i > j);
    auto entry = source.load(stored ? i : j, stored ? j : i);
    return i == j ? from_real<decltype(entry)>(real_part(entry)) : stored ? entry : conjugate(entry);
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
