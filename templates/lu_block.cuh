// Blocked LU, by a whole block.
//
// A matrix that fits shared memory is one strip, and is factored there, right-looking. A larger one is taken
// K::strip columns at a time, left-looking: a strip is swept by the factors so far, which are only read, is
// factored in the same way, and joins them in global memory.
//
// A panel's exchanges are applied only to the columns on its right, so a solve replays them as it goes.
// store_factors puts L in LAPACK's order.
#pragma once

#include "block_sides.cuh"
#include "negligible_block.cuh"
#include "panel_lu.cuh"
#include "sweep.cuh"
#include "workspace.cuh"

namespace shoal::device {

// Columns past the matrix's own are right-hand sides, which take part as they would in a sweep_down.
//
// With K::look_ahead only the next panel is updated at once. The rest is left to the warps that would
// otherwise wait while that panel is factored.
template <class K, int Most>
SHOAL_DEVICE void factor_strip(const Crew<K>& crew, const Strip<K, Most>& strip, const Arguments& arguments,
                               PivotWatch<K>& watch) {
  static_assert(!K::look_ahead || panel_warps<K> == 1);
  const int end = smaller(strip.end, K::n);
  SHOAL_UNROLL_BY(1)
  for (int k = strip.first; k < end; k += K::rank) {
    const int next = k + K::rank;
    if (crew.warp == 0 || !K::look_ahead) {
      const PanelNews news = factor_panel(crew, k, strip.column(k));
      watch.see_multipliers(news.size_of_l);
      if constexpr (K::writes_factors && K::pivoting) {
        if (crew.thread < smaller(K::rank, K::n - k))
          OwnPivots<K>(arguments).store(k + crew.thread, news.pivot + 1);
      }
    } else if constexpr (K::look_ahead) {
      if (k > strip.first) {
        update<Triangle::lower, 1>(crew, strip, k - K::rank, strip.from_column(next));
        watch.template see_rows<1>(crew, strip, k - K::rank);
      }
    }
    Crew<K>::barrier();
    const auto right = strip.from_column(smaller(next, K::n));
    if (right.width() == 0) break;
    solve_triangle<Triangle::lower>(crew, strip, UnitDiagonal{}, exchanges_of(crew), k, right);
    if (k == last_panel<K>) break;
    if constexpr (!K::look_ahead) watch.see_rows(crew, strip, k);
    update<Triangle::lower>(crew, strip, k, right.template leading < K::look_ahead ? K::rank : Most > ());
    Crew<K>::barrier();
  }
  watch.see_rows(crew, strip, (end - 1) / K::rank * K::rank);
}

// For a matrix that is on chip. Returns info.
template <class K, int Most>
SHOAL_DEVICE int factor_whole(const Crew<K>& crew, const Strip<K, Most>& matrix, const Arguments& arguments) {
  PivotWatch<K> watch;
  factor_strip(crew, matrix, arguments, watch);
  return watch.first_negligible(crew, matrix);
}

// `home` gets the factors, and may be `a`. Returns info.
template <class K, class A, class Home>
SHOAL_DEVICE int factor_in_strips(const Crew<K>& crew, const A& a, const Home& home,
                                  const Arguments& arguments) {
  PivotWatch<K> watch;
  SHOAL_UNROLL_BY(1)
  for (int first = 0; first < K::n; first += K::strip) {
    const auto strip = Strip<K, K::strip>::at(crew, 0, first, smaller(first + K::strip, K::n));
    fetch_strip(crew, strip, a);
    await_entries<K>();
    sweep_down(crew, home, UnitDiagonal{}, exchanges_of(crew), strip, first);
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < first; k += K::rank) watch.see_rows(crew, strip, k);
    factor_strip(crew, strip, arguments, watch);
    store_strip(crew, strip, home);
    Crew<K>::barrier();
  }
  return watch.first_negligible(crew, home);
}

// Calls use(factors, info). Factors that neither fit on chip nor are kept are in the workspace.
template <class K, class Use>
SHOAL_DEVICE void with_factors(const Crew<K>& crew, const Arguments& arguments, Use use) {
  const auto a = own_matrix<K>(arguments);
  if constexpr (on_chip<K>) {
    const auto matrix = Strip<K, K::n>::at(crew, 0, 0, K::n);
    fetch_strip(crew, matrix, a);
    await_entries<K>();
    use(matrix, factor_whole(crew, matrix, arguments));
  } else if constexpr (K::writes_factors) {
    const auto kept = own_factors<K>(arguments);
    use(kept, factor_in_strips(crew, a, kept, arguments));
  } else {
    const WorkspaceSlot<K> slot(crew, arguments.workspace, crew.template notes<LuNotes<K>>().workspace_slot);
    const InMemory<K, typename K::Home> home(slot.operand(), 0);
    use(home, factor_in_strips(crew, a, home, arguments));
  }
}

// The row of A that each row of the factors came from. Needs a barrier before it is used.
template <class K>
SHOAL_DEVICE void note_origins(const Crew<K>& crew, int* origins) {
  for (int i = crew.thread; i < K::n; i += K::threads) {
    int row = i;
    SHOAL_UNROLL_BY(1)
    for (int k = last_panel<K>; k >= 0; k -= K::rank) row = exchanges_of(crew)[k / K::rank].undo(k, row);
    origins[i] = row;
  }
}

// Each thread follows its rows back through the panels' exchanges, and gathers each panel on the way.
template <class K, class Factors, class A, bool InPlace = !on_chip<K>>
SHOAL_DEVICE void store_factors(const Crew<K>& crew, const Factors& factors, const A& a) {
  constexpr int slots = (K::n + K::threads - 1) / K::threads;
  int sources[slots];
  SHOAL_UNROLL
  for (int r = 0; r < slots; ++r) sources[r] = r * K::threads + crew.thread;
  SHOAL_UNROLL_BY(1)
  for (int k = last_panel<K>; k >= 0; k -= K::rank) {
    typename K::Element entries[slots][K::rank];
    // Calls visit(r, row) for each of this thread's rows that has to be written.
    const auto for_each_moved = [&](auto visit) {
      SHOAL_UNROLL
      for (int r = 0; r < slots; ++r) {
        const int i = r * K::threads + crew.thread;
        if (i < K::n && (!InPlace || sources[r] != i)) visit(r, i);
      }
    };
    for_each_moved([&](int r, int /*i*/) {
      const auto row = factors.from(sources[r], k);
      SHOAL_UNROLL
      for (int m = 0; m < K::rank; ++m)
        entries[r][m] = in_panel<K>(k, m) ? row.load(0, m) : unset<typename K::Element>();
    });
    if constexpr (InPlace) Crew<K>::barrier();
    for_each_moved([&](int r, int i) {
      const auto row = a.from(i, k);
      SHOAL_UNROLL
      for (int m = 0; m < K::rank; ++m) {
        if (in_panel<K>(k, m)) row.store(0, m, entries[r][m]);
      }
    });
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      if (r * K::threads + crew.thread < K::n)
        sources[r] = exchanges_of(crew)[k / K::rank].undo(k, sources[r]);
    }
  }
}

// Puts L in LAPACK's order where it lies, after which its exchanges must not be replayed.
template <class K, class Factors>
SHOAL_DEVICE void order_factors(const Crew<K>& crew, const Factors& factors) {
  if constexpr (K::pivoting) store_factors<K, Factors, Factors, true>(crew, factors, factors);
  Crew<K>::barrier();
}

}  // namespace shoal::device
