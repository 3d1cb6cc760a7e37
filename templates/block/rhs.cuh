// A block kernel's share of the batch.
//
// The block has one system, and the grid's slices take its right-hand sides in turn, K::rhs_width at a time.
// Where A is shared, the whole batch's right-hand sides are one long list, which the blocks take in turn.
#pragma once

#include "base/report.cuh"
#include "block/own_matrix.cuh"

namespace shoal::device {

// On chip if K::strip says so, and then complete after await_entries().
template <class K>
SHOAL_DEVICE auto read_only_matrix(const Block<K>& block, const Arguments& arguments) {
  const auto a = own_matrix<K>(arguments);
  if constexpr (on_chip<K>) {
    const auto matrix = Strip<K, K::n>::at(block, 0, 0, K::n);
    fetch_strip(block, matrix, a);
    return matrix;
  } else {
    return a;
  }
}

// Calls visit(k) in one thread of the whole launch for each system whose matrix the block has.
template <class K, class Visit>
SHOAL_DEVICE void for_each_reported(const Block<K>& block, const Arguments& arguments, Visit visit) {
  if (slice_index() != 0) return;
  if constexpr (K::shares_matrix) {
    const Index step = static_cast<Index>(block_count()) * K::threads;
    Index k = arguments.first + static_cast<Index>(block_index()) * K::threads + block.thread;
    for (; k < arguments.end; k += step) visit(k);
  } else if (block.thread == 0) {
    visit(own_number<K>(arguments));
  }
}

template <class K>
SHOAL_DEVICE void report_info(const Block<K>& block, const Arguments& arguments, int info) {
  for_each_reported(block, arguments, [&](Index k) { report(arguments, k, info); });
}

// B or X.
template <class K, class P>
SHOAL_DEVICE InMemory<K, P> own_sides(const Arguments& arguments, const Operand& operand) {
  const int ld = K::padded && !InMemory<K, P>::by_rows ? own_order<K>(arguments) : arguments.nrhs;
  return {operand, own_system<K>(arguments), ld};
}

struct InOrder {
  SHOAL_DEVICE int operator[](int i) const { return i; }
};

//   BlockRhs rhs(...); do { rhs.fetch(...); await_entries(); ...; rhs.store(...); } while (rhs.next());
template <class K>
class BlockRhs {
  using T = typename K::Element;
  static constexpr bool several = K::many_rhs || K::shares_matrix;

 public:
  SHOAL_DEVICE BlockRhs(const Block<K>& block, const Arguments& arguments)
      : block_(block),
        arguments_(arguments),
        order_(own_order<K>(arguments)),
        first_(static_cast<Index>(K::shares_matrix ? block_index()
                                  : K::many_rhs    ? slice_index()
                                                   : 0) *
               K::rhs_width),
        end_(K::shares_matrix ? (arguments.end - arguments.first) * arguments.nrhs : arguments.nrhs) {}

  // They follow a matrix that is on chip, and otherwise take the place of its strips.
  SHOAL_DEVICE Strip<K, K::rhs_width> strip() const {
    const int width = several ? static_cast<int>(smaller<Index>(K::rhs_width, end_ - first_)) : K::rhs_width;
    return Strip<K, K::rhs_width>::at(block_, K::rhs_column, 0, width);
  }

  template <class Order = InOrder>
  SHOAL_DEVICE void fetch(Order rows = {}) const {
    for_each_entry<across<typename K::B>>(block_, strip(), [&](int i, int j, int di, int dj) {
      T& b = strip().from(i, j).entry(di, dj);
      if (is_padding(rows[i + di])) {
        b = T{};
      } else if constexpr (K::assembles_rhs) {
        b = users_rhs<T>(users_data(arguments_), own_number<K>(arguments_), rows[i + di], column(j + dj));
      } else {
        fetch_entry(b, entry<typename K::B>(arguments_.operands[K::At::b], rows[i + di], j + dj));
      }
    });
  }

  // A failed system keeps its b. A separate x gets NaN.
  template <class Order = InOrder>
  SHOAL_DEVICE void store(bool failed, Order rows = {}) const {
    for_each_entry<across<typename K::X>>(block_, strip(), [&](int i, int j, int di, int dj) {
      if constexpr (K::consumes) {
        if (failed) return;
        users_consume(users_data(arguments_), own_number<K>(arguments_), rows[i + di], column(j + dj),
                      strip().from(i, j).load(di, dj));
      } else if (!is_padding(rows[i + di])) {
        T& x = entry<typename K::X>(arguments_.operands[K::At::x], rows[i + di], j + dj);
        if (!failed) {
          x = strip().from(i, j).entry(di, dj);
        } else if (K::assembles_rhs || !K::spares_b ||
                   &x != &entry<typename K::B>(arguments_.operands[K::At::b], rows[i + di], j + dj)) {
          x = not_a_number<T>();
        }
      }
    });
  }

  SHOAL_DEVICE bool next() {
    if constexpr (several) {
      first_ += static_cast<Index>(K::shares_matrix ? block_count() : slice_count()) * K::rhs_width;
      Block<K>::barrier();
    }
    return several && first_ < end_;
  }

 private:
  // Whether neighbouring columns of the strip are neighbours in memory.
  template <class P>
  static constexpr bool across =
      K::shares_matrix && !K::many_rhs ? P::layout == Layout::interleaved : InMemory<K, P>::by_rows;

  SHOAL_DEVICE bool is_padding(int i) const { return K::padded && i >= order_; }
  SHOAL_DEVICE int column(int j) const { return static_cast<int>(first_) + j; }

  template <class P>
  SHOAL_DEVICE T& entry(const Operand& operand, int i, int j) const {
    const Index place = first_ + j;
    if constexpr (K::shares_matrix) {
      Index nrhs = arguments_.nrhs;
      if constexpr (!K::many_rhs) nrhs = K::nrhs;
      return InMemory<K, P>(operand, arguments_.first + place / nrhs, arguments_.nrhs).entry(i, place % nrhs);
    } else {
      return own_sides<K, P>(arguments_, operand).entry(i, place);
    }
  }

  const Block<K>& block_;
  const Arguments& arguments_;
  int order_;
  Index first_;
  Index end_;
};

}  // namespace shoal::device
