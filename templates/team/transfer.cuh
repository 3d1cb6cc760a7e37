// Moves a system between its operands (team/access.cuh) and a team's registers (team/rows.cuh).
#pragma once

#include "base/report.cuh"
#include "operands/forms.cuh"
#include "operands/op.cuh"
#include "team/access.cuh"
#include "team/rows.cuh"

namespace shoal::device {

template <class K, int Columns, Op Which = Op::none, class Source>
SHOAL_DEVICE void load_columns(const Source& source, const RowList<K>& rows, Entries<K>* columns) {
  SHOAL_UNROLL
  for (int j = 0; j < Columns; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) columns[j][r] = load_entry<Which>(source, rows[r], j);
  }
}

template <class K, int Columns, class Target, class Values>
SHOAL_DEVICE void store_columns(const Target& target, const RowList<K>& rows, const Values* columns) {
  if (!target.takes_stores()) return;
  SHOAL_UNROLL
  for (int j = 0; j < Columns; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) {
      if (RowsOf<K>::holds(r)) target.store(rows[r], j, columns[j][r]);
    }
  }
}

template <class K, Op Which = Op::none>
SHOAL_DEVICE Entries<K> load_diagonal(const MatrixAccess<K>& a) {
  Entries<K> entries;
  SHOAL_UNROLL
  for (int r = 0; r < RowsOf<K>::slots; ++r)
    entries[r] = load_entry<Which>(a, RowsOf<K>::row(r), RowsOf<K>::row(r));
  return entries;
}

// Loads the matrix and ends every fetch so far, with all of their reads in flight together.
template <class K, Op Which = Op::none, class Source>
SHOAL_DEVICE void receive_matrix(const Source& a, Entries<K>* columns) {
  if constexpr (Source::staged) {
    a.fetch();
    Share<K>::await();
  }
  load_columns<K, K::n, Which>(a, RowsOf<K>::in_order(), columns);
  if constexpr (!Source::staged) Share<K>::await();
}

// The same for a matrix that is to be factored, in any Form.
template <class K, Op Which = Op::none>
SHOAL_DEVICE void form_matrix(const Share<K>& share, const Arguments& arguments, Entries<K>* columns) {
  using T = typename K::Element;
  using Held = RowsOf<K>;
  const auto for_each_held = [&](auto change) {
    SHOAL_UNROLL
    for (int j = 0; j < K::n; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r)
        columns[j][r] = change(columns[j][r], r == j / K::lanes && Held::row(r) == j);
    }
  };
  if constexpr (K::form == Form::stored) {
    receive_matrix<K, Which>(MatrixAccess<K>(share, arguments.operands[K::At::a]), columns);
  } else if constexpr (K::form == Form::shifted) {
    const Shift<K> shift(arguments, share.own_system());
    receive_matrix<K, Which>(
        Access<K, typename K::Unshifted, T, K::n, K::n>(share, arguments.operands[K::At::a]), columns);
    for_each_held(shift);
  } else {
    if (share.live()) {
      load_columns<K, K::n, Which>(Assembled<K>{users_data(arguments), share.number()}, Held::in_order(),
                                   columns);
    } else {
      for_each_held([](const T& /*unset*/, bool on_diagonal) { return on_diagonal ? one<T>() : T{}; });
    }
    Share<K>::await();
  }
}

template <class K>
SHOAL_DEVICE void send_factors(const Share<K>& share, const Arguments& arguments, const Entries<K>* factors,
                               [[maybe_unused]] RowList<K> pivots) {
  const MatrixAccess<K> a(share, factors_of<K>(arguments));
  const auto out = pivot_access(share, arguments);
  // A matrix of order 1 is its own factors.
  constexpr bool changed = K::n > 1 || K::form != Form::stored;
  Team<K::lanes>::barrier();
  if constexpr (changed) store_columns<K, K::n>(a, RowsOf<K>::in_order(), factors);
  if constexpr (K::pivoting) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r) ++pivots[r];
    store_columns<K, 1>(out, RowsOf<K>::in_order(), &pivots);
  }
  Share<K>::barrier();
  if constexpr (changed) a.flush();
  out.flush();
}

// True in one thread of the whole launch for each system; in the user's kernel, for each member.
template <class K>
SHOAL_DEVICE bool speaks_for_system(const Share<K>& share) {
  return share.live() && (K::embedded || Team<K::lanes>::leads()) && share.slice() == 0;
}

template <class K>
SHOAL_DEVICE void send_info(const Share<K>& share, const Arguments& arguments, int info) {
  if (speaks_for_system(share)) report(arguments, share.number(), info);
}

}  // namespace shoal::device
