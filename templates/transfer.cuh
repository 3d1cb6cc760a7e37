// Moves a system between its operands (access.cuh) and a team's registers (rows.cuh).
#pragma once

#include "access.cuh"
#include "team.cuh"

namespace shoal::device {

enum class Op { none, transpose, adjoint };

template <Op Which, class Source>
SHOAL_DEVICE auto load_entry(const Source& source, int i, int j) {
  const auto entry = Which == Op::none ? source.load(i, j) : source.load(j, i);
  return Which == Op::adjoint ? conjugate(entry) : entry;
}

template <int Columns, Op Which = Op::none, class Source, class Rows, class Entries>
SHOAL_DEVICE void load_columns(const Source& source, const Rows& rows, Entries* columns) {
  SHOAL_UNROLL
  for (int j = 0; j < Columns; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < Rows::slots; ++r) columns[j][r] = load_entry<Which>(source, rows.origin(r), j);
  }
}

template <int Columns, class Target, class Rows, class Entries>
SHOAL_DEVICE void store_columns(const Target& target, const Rows& rows, const Entries* columns) {
  SHOAL_UNROLL
  for (int j = 0; j < Columns; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < Rows::slots; ++r) {
      if (rows.holds(r)) target.store(rows.position(r), j, columns[j][r]);
    }
  }
}

// Loads the matrix and ends every fetch so far, with all of their reads in flight together.
template <class K, Op Which = Op::none, class Rows, class Entries>
SHOAL_DEVICE void receive_matrix(const MatrixAccess<K>& a, const Rows& rows, Entries* columns) {
  if constexpr (K::A::staged) {
    a.fetch();
    Block<K>::await();
  }
  load_columns<K::n, Which>(a, rows, columns);
  if constexpr (!K::A::staged) Block<K>::await();
}

template <class K, class Factored>
SHOAL_DEVICE void send_factors(const Block<K>& block, const Arguments& arguments, const Factored& lu) {
  const MatrixAccess<K> a(block, arguments.a);
  const PivotAccess<K> pivots(block, arguments.pivots);
  Factored::Rows::Team::barrier();
  store_columns<K::n>(a, lu.rows, lu.a);
  SHOAL_UNROLL
  for (int r = 0; r < Factored::Rows::slots; ++r) {
    if (lu.rows.holds(r))
      pivots.store(r * K::lanes + Team<K::lanes>::lane(), 0, lu.rows.exchanged_with(r) + 1);
  }
  Block<K>::barrier();
  a.flush();
  pivots.flush();
}

template <class K>
SHOAL_DEVICE void send_info(const Block<K>& block, const Arguments& arguments, int info) {
  if (!block.live() || Team<K::lanes>::lane() != 0 || slice_index() != 0) return;
  if (arguments.info != nullptr) arguments.info[block.first + block.team] = info;
  if (arguments.failures != nullptr && info != 0) atomic_increment(arguments.failures);
}

// B and X, a panel of K::panel columns at a time. With K::many_rhs, the count comes with the launch and the
// grid's slices take the panels in turn; otherwise there is one panel.
//
//   Sides sides(...); Block::await(); do { sides.load(...); ...; sides.send(...); } while (sides.next());
template <class K>
class Sides {
  using T = typename K::Element;

 public:
  SHOAL_DEVICE Sides(const Block<K>& block, const Arguments& arguments)
      : b_(block, arguments.b, arguments.nrhs),
        x_(block, arguments.x, arguments.nrhs),
        nrhs_(arguments.nrhs) {
    fetch(K::many_rhs ? static_cast<Index>(slice_index()) * K::panel : 0);
  }

  SHOAL_DEVICE int width() const { return panel_.width; }

  template <class Rows, class Entries>
  SHOAL_DEVICE void load(const Rows& rows, Entries* columns) const {
    load_columns<K::panel>(b_, rows, columns);
  }

  // A failed system keeps its b, which if staged is still in the tile that they share. A separate x gets NaN.
  template <class Rows, class Entries>
  SHOAL_DEVICE void send(const Rows& rows, Entries* columns, bool failed = false) const {
    Rows::Team::barrier();
    if (failed) {
      SHOAL_UNROLL
      for (int j = 0; j < K::panel; ++j) {
        SHOAL_UNROLL
        for (int r = 0; r < Rows::slots; ++r) columns[j][r] = not_a_number<T>();
      }
    }
    if (!failed || x_.address() != b_.address()) store_columns<K::panel>(x_, rows, columns);
    Block<K>::barrier();
    x_.flush();
  }

  SHOAL_DEVICE bool next() {
    const Index first = panel_.first + static_cast<Index>(slice_count()) * K::panel;
    if (!K::many_rhs || first >= nrhs_) return false;
    Block<K>::barrier();
    fetch(first);
    Block<K>::await();
    return true;
  }

 private:
  SHOAL_DEVICE void fetch(Index first) {
    panel_ = {first, K::many_rhs && nrhs_ - first < K::panel ? static_cast<int>(nrhs_ - first) : K::panel};
    b_.move_to(panel_);
    x_.move_to(panel_);
    b_.fetch();
  }

  Access<K, typename K::B, T, K::n, K::panel> b_;
  Access<K, typename K::X, T, K::n, K::panel> x_;
  int nrhs_;
  Panel panel_{};
};

}  // namespace shoal::device
