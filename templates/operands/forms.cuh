// Matrices that exist only on chip: alpha I + beta A, and those that the user's functions assemble.
#pragma once

#include "operands/layout.cuh"

namespace shoal::device {

// Makes the entries of alpha I + beta A for the launch's system k. K::Scalar is real for Cholesky.
template <class K>
class Shift {
  using T = typename K::Element;
  using Scalar = typename K::Scalar;

 public:
  SHOAL_DEVICE Shift(const Arguments& arguments, Index k)
      : alpha_(scalar(arguments.alpha, arguments.operands[K::At::alphas], callers_number<K>(arguments, k))),
        beta_(scalar(arguments.beta, arguments.operands[K::At::betas], callers_number<K>(arguments, k))) {}

  SHOAL_DEVICE T operator()(T a, bool on_diagonal) const {
    const Scalar added = on_diagonal ? alpha_ : Scalar{};
    if constexpr (sizeof(Scalar) == sizeof(T)) {
      return plus_product(added, a, beta_);
    } else {
      return {plus_product(added, a.re, beta_), a.im * beta_};
    }
  }

 private:
  static SHOAL_DEVICE Scalar scalar(Number common, const Operand& own, Index k) {
    const auto value = converted<Scalar>(common);
    return own.data == nullptr ? value : static_cast<const Scalar*>(own.data)[k * own.stride] * value;
  }

  Scalar alpha_;
  Scalar beta_;
};

// The emitted source defines those that it needs after the user's text, whose macros then reach nothing else.
template <class T>
SHOAL_DEVICE T users_matrix(const void* data, Index system, int i, int j);
template <class T>
SHOAL_DEVICE T users_rhs(const void* data, Index system, int i, int column);
template <class T>
SHOAL_DEVICE void users_consume(const void* data, Index system, int i, int column, T x);

SHOAL_DEVICE const void* users_data(const Arguments& arguments) {
  return static_cast<const AssemblyArguments&>(arguments).data;
}

// A view of the user's matrix, as InMemory is of a stored one.
template <class K>
struct Assembled {
  using T = typename K::Element;
  using Stored = typename K::A;
  static constexpr bool by_rows = false;

  SHOAL_DEVICE T load(int i, int j) const {
    i += row;
    j += column;
    if (!is_read<Stored>(i, j)) return T{};
    return users_matrix<T>(data, system, Stored::transposed ? j : i, Stored::transposed ? i : j);
  }
  SHOAL_DEVICE void fetch(T& to, int i, int j) const { to = load(i, j); }
  SHOAL_DEVICE Assembled from(int i, int j) const { return {data, system, row + i, column + j}; }

  const void* data;
  Index system;
  int row = 0;
  int column = 0;
};

}  // namespace shoal::device
