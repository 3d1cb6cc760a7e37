#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <shoal/descriptors.hpp>

#include "array_files.hpp"

namespace shoal::command {

template <class T>
using RealOf = decltype(std::real(T()));

/// Rounds to T. A real T takes the real part.
template <class T>
T narrow(Value value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

/// One operand of a chunk in host memory, packed in the layout that its kernel takes.
template <class T>
class ChunkOperand {
 public:
  /// The layout is row_major, interleaved or shared. Every element is zero afterwards.
  void reset(const Layout& layout, std::int64_t systems, std::int64_t rows, std::int64_t columns) {
    const bool shared = layout.kind() == Layout::Kind::shared;
    strides_ = {rows * columns, columns, 1};
    if (layout.kind() == Layout::Kind::interleaved) strides_ = {1, systems, rows * systems};
    if (shared) strides_ = {0, 1, rows};
    values_.assign((shared ? 1 : systems) * rows * columns, T());
  }

  T& operator()(std::int64_t k, std::int64_t i, std::int64_t j) { return values_[offset(k, i, j)]; }
  T operator()(std::int64_t k, std::int64_t i, std::int64_t j) const { return values_[offset(k, i, j)]; }

  [[nodiscard]] std::span<T> values() { return values_; }

 private:
  [[nodiscard]] std::int64_t offset(std::int64_t k, std::int64_t i, std::int64_t j) const {
    return k * strides_[0] + i * strides_[1] + j * strides_[2];
  }

  std::vector<T> values_;
  Index strides_ = {};
};

}  // namespace shoal::command
