#pragma once

#include <type_traits>

namespace shoal::generator {

template <class Size>
constexpr Size divide_up(Size size, std::type_identity_t<Size> unit) {
  return (size + unit - 1) / unit;
}
constexpr int round_up(int size, int unit) { return divide_up(size, unit) * unit; }

/// Runs of `unit` elements that start this far apart fall in different banks.
constexpr int odd_multiple(int size, int unit) { return (divide_up(size, unit) | 1) * unit; }

}  // namespace shoal::generator
