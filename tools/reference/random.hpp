#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string_view>
#include <vector>

#include "matrix.hpp"

namespace shoal::reference {

/// Seeded draws. They avoid the standard distributions, whose results differ between libraries.
class Random {
 public:
  explicit Random(std::string_view seed);

  /// From `low` to `high`, both included.
  Index between(Index low, Index high);
  Index below(Index count) { return between(0, count - 1); }
  bool coin() { return below(2) == 1; }
  /// In [-1, 1).
  double real();

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[static_cast<std::size_t>(below(std::ssize(choices)))];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick(std::vector<T>(choices));
  }

  /// 0 to count - 1 in some order.
  std::vector<Index> permutation(Index count);
  Matrix shuffled_rows(Matrix matrix);

  /// 1 or -1, and in a complex type also i or -i.
  Value unit(Type type);
  /// Parts in [-1, 1), rounded to the type.
  Matrix matrix(Type type, Index rows, Index columns);
  /// Small whole numbers, none of them zero.
  Matrix integers(Type type, Index rows, Index columns);

 private:
  std::mt19937_64 bits_;
};

}  // namespace shoal::reference
