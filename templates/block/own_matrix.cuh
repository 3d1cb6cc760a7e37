// The views through which a block reads and writes the matrices of its system, as operands/in_memory.cuh
// describes.
#pragma once

#include "block/equilibration.cuh"
#include "block/strip.cuh"
#include "operands/forms.cuh"
#include "operands/op.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE Index own_system(const Arguments& arguments) {
  return arguments.first + K::system_in_launch(arguments);
}

template <class K>
SHOAL_DEVICE Index own_number(const Arguments& arguments) {
  return callers_number<K>(arguments, own_system<K>(arguments));
}

template <class K>
SHOAL_DEVICE int own_order(const Arguments& arguments) {
  return K::padded ? static_cast<int>(arguments.orders[own_system<K>(arguments)]) : K::n;
}

// A smaller matrix as the leading block of one that is otherwise the identity. Factoring or inverting the
// whole does the same to the block, and leaves the rest as it was.
template <class K, class View>
struct Padded {
  using T = typename K::Element;
  using Stored = typename View::Stored;
  static constexpr bool by_rows = View::by_rows;

  SHOAL_DEVICE bool inside(int i, int j) const { return i < rows && j < columns; }
  SHOAL_DEVICE T padding(int i, int j) const { return rows - i == columns - j ? one<T>() : T{}; }

  SHOAL_DEVICE T load(int i, int j) const { return inside(i, j) ? view.load(i, j) : padding(i, j); }
  SHOAL_DEVICE void store(int i, int j, T value) const {
    if (inside(i, j)) view.store(i, j, value);
  }
  SHOAL_DEVICE void fetch(T& to, int i, int j) const {
    if (inside(i, j)) {
      view.fetch(to, i, j);
    } else {
      to = padding(i, j);
    }
  }
  SHOAL_DEVICE const T* address() const { return view.address(); }
  SHOAL_DEVICE Padded from(int i, int j) const { return {view.from(i, j), rows - i, columns - j}; }

  View view;
  int rows;
  int columns;
};

// Only the matrix's own part of the diagonal is shifted.
template <class K, class View>
struct Shifted {
  using T = typename K::Element;

  SHOAL_DEVICE T formed(T entry, int i, int j) const {
    return !K::padded || j < order ? shift(entry, i == j) : entry;
  }
  SHOAL_DEVICE T load(int i, int j) const { return formed(view.load(i, j), i, j); }

  View view;
  Shift<K> shift;
  int order;
};

// Each thread shifts the entries that it copied itself, so none waits for another.
template <class K, int Most, class View>
SHOAL_DEVICE void fetch_strip(const Block<K>& block, const Strip<K, Most>& strip, const Shifted<K, View>& a) {
  fetch_strip(block, strip, a.view);
  await_copies();
  for_each_entry<View::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
    auto& entry = strip.from(i, j).entry(di, dj);
    if (is_read<typename View::Stored>(i + di, j + dj)) entry = a.formed(entry, i + di, j + dj);
  });
}

template <class K, class P>
SHOAL_DEVICE auto own_view(const Arguments& arguments, const Operand& operand) {
  const int order = own_order<K>(arguments);
  const InMemory<K, P> view(operand, own_system<K>(arguments), order);
  if constexpr (K::padded) {
    return Padded<K, InMemory<K, P>>{view, order, order};
  } else {
    return view;
  }
}

// The caller's A, before any shift.
template <class K>
SHOAL_DEVICE auto stored_matrix(const Arguments& arguments) {
  if constexpr (K::form == Form::shifted) {
    return own_view<K, typename K::Unshifted>(arguments, arguments.operands[K::At::a]);
  } else {
    return own_view<K, typename K::A>(arguments, arguments.operands[K::At::a]);
  }
}

// A, in any Form.
template <class K>
SHOAL_DEVICE auto formed_matrix(const Arguments& arguments) {
  if constexpr (K::form == Form::stored) {
    return stored_matrix<K>(arguments);
  } else if constexpr (K::form == Form::shifted) {
    auto view = stored_matrix<K>(arguments);
    return Shifted<K, decltype(view)>{view, {arguments, own_system<K>(arguments)}, own_order<K>(arguments)};
  } else {
    return Assembled<K>{users_data(arguments), own_number<K>(arguments)};
  }
}

// What is to be factored.
template <class K>
SHOAL_DEVICE auto own_matrix(const Arguments& arguments) {
  auto a = formed_matrix<K>(arguments);
  if constexpr (K::equilibrates) {
    return Equilibrated<K, decltype(a)>{a};
  } else {
    return a;
  }
}

// Where its factors are kept.
template <class K>
SHOAL_DEVICE auto own_factors(const Arguments& arguments) {
  return own_view<K, typename K::A>(arguments, factors_of<K>(arguments));
}

// LAPACK's, counted from 1. Those of the padding exchange nothing.
template <class K>
class OwnPivots {
 public:
  SHOAL_DEVICE explicit OwnPivots(const Arguments& arguments)
      : pivots_(Global<int, typename K::Pivots, K::n>(arguments.operands[K::At::pivots], 0)
                    .system(own_system<K>(arguments))),
        order_(own_order<K>(arguments)) {}

  SHOAL_DEVICE int load(int k) const { return !K::padded || k < order_ ? pivots_[k] : k + 1; }

  // Only NaN makes a row of the padding a pivot.
  SHOAL_DEVICE void store(int k, int pivot) const {
    if (!K::padded || k < order_) pivots_[k] = K::padded ? smaller(pivot, order_) : pivot;
  }

 private:
  int* pivots_;
  int order_;
};

}  // namespace shoal::device
