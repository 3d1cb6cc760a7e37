// Blocked LU, by a whole block.
//
// A matrix that fits shared memory is one strip, and is factored there, right-looking. A larger one is taken
// K::strip columns at a time, left-looking: a strip is swept by the factors so far, which are only read, is
// factored in the same way, and joins them in global memory.
//
// A panel's exchanges are applied only to the columns on its right, so a solve replays them as it goes.
// store_factors puts L in LAPACK's order.
#pragma once

#include "block/rhs.cuh"
#include "block/substitution.cuh"
#include "block/workspace.cuh"
#include "lu/negligible_block.cuh"
#include "lu/panel.cuh"

namespace shoal::device {

// Columns past the matrix's own are right-hand sides, which take part as they would in a substitute_down.
//
// With K::look_ahead only the next panel is updated at once. The rest is left to the warps that would
// otherwise wait while that panel is factored.
template <class K, int Most>
SHOAL_DEVICE void factor_strip(const Block<K>& block, const Strip<K, Most>& strip, const Arguments& arguments,
                               PivotWatch<K>& watch) {
  static_assert(!K::look_ahead || panel_warps<K> == 1);
  const int end = smaller(strip.end, K::n);
  SHOAL_UNROLL_BY(1)
  for (int k = strip.first; k < end; k += K::panel_width) {
    const int next = k + K::panel_width;
    if (block.warp == 0 || !K::look_ahead) {
      const PanelNews news =
          factor_panel(block, k, {strip.column(k), K::ld, exchanges_of(block) + k / K::panel_width});
      watch.see_multipliers(news.size_of_l);
      if constexpr (K::writes_factors && K::pivoting) {
        if (block.thread < smaller(K::panel_width, K::n - k))
          OwnPivots<K>(arguments).store(k + block.thread, news.pivot + 1);
      }
    } else if constexpr (K::look_ahead) {
      if (k > strip.first) {
        update<Triangle::lower, 1>(block, strip, k - K::panel_width, strip.from_column(next));
        watch.template see_rows<1>(block, strip, k - K::panel_width);
      }
    }
    Block<K>::barrier();
    const auto right = strip.from_column(smaller(next, K::n));
    if (right.width() == 0) break;
    solve_triangle<Triangle::lower>(block, strip, UnitDiagonal{}, exchanges_of(block), k, right);
    if (k == last_panel<K>) break;
    if constexpr (!K::look_ahead) watch.see_rows(block, strip, k);
    update<Triangle::lower>(block, strip, k,
                            right.template leading < K::look_ahead ? K::panel_width : Most > ());
    Block<K>::barrier();
  }
  watch.see_rows(block, strip, (end - 1) / K::panel_width * K::panel_width);
}

// For a matrix that is on chip. Returns info.
template <class K, int Most>
SHOAL_DEVICE int factor_whole(const Block<K>& block, const Strip<K, Most>& matrix,
                              const Arguments& arguments) {
  PivotWatch<K> watch;
  factor_strip(block, matrix, arguments, watch);
  return watch.first_negligible(block, matrix);
}

// A copy of a finished panel's diagonal block. Read from global memory, it would keep the whole block
// waiting.
template <class K>
class CornerCopy {
  using T = typename K::Element;
  static constexpr int width = K::panel_width;

 public:
  SHOAL_DEVICE explicit CornerCopy(const Block<K>& block)
      : entries_(block.template region<typename K::Corner, T[width * width]>()) {}

  // Complete after await_entries().
  template <class Home>
  SHOAL_DEVICE void fetch(const Block<K>& block, const Home& home, int k) const {
    for (int e = block.thread; e < width * width; e += K::threads)
      home.from(k + e % width, k + e / width).fetch(entries_[e], 0, 0);
  }

  // It stands for the factors, at that block alone.
  SHOAL_DEVICE CornerCopy from(int /*i*/, int /*j*/) const { return *this; }
  SHOAL_DEVICE T load(int i, int j) const { return entries_[j * width + i]; }

 private:
  T* entries_;
};

// `home` gets the factors, and may be `a`. Returns info.
template <class K, class A, class Home>
SHOAL_DEVICE int factor_in_strips(const Block<K>& block, const A& a, const Home& home,
                                  const Arguments& arguments) {
  PivotWatch<K> watch;
  SHOAL_UNROLL_BY(1)
  for (int first = 0; first < K::n; first += K::strip) {
    const auto strip = Strip<K, K::strip>::at(block, 0, first, smaller(first + K::strip, K::n));
    const CornerCopy<K> corner(block);
    if (first > 0) corner.fetch(block, home, 0);
    fetch_strip(block, strip, a);
    await_entries<K>();
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < first; k += K::panel_width) {
      // The factors of all the blocks overflow the L2 cache, so it is asked for the panel after next.
      if constexpr (!K::padded && K::n > 256 && Home::Stored::layout == Layout::column_major) {
        const int ahead = (k + 2 * K::panel_width) % first;
        if (block.thread < K::panel_width)
          prefetch_bytes(home.from(ahead, ahead + block.thread).address(),
                         (K::n - ahead) * sizeof(typename K::Element));
      }
      solve_triangle<Triangle::lower>(block, corner, UnitDiagonal{}, exchanges_of(block), k, strip);
      if (k + K::panel_width < first) corner.fetch(block, home, k + K::panel_width);
      update<Triangle::lower>(block, home, k, strip);
      await_entries<K>();
      watch.see_rows(block, strip, k);
    }
    factor_strip(block, strip, arguments, watch);
    store_strip(block, strip, home);
    Block<K>::barrier();
  }
  return watch.first_negligible(block, home);
}

// Calls use(factors, info). Factors that neither fit on chip nor are kept are in the workspace.
template <class K, class Use>
SHOAL_DEVICE void with_factors(const Block<K>& block, const Arguments& arguments, Use use) {
  const auto a = own_matrix<K>(arguments);
  if constexpr (on_chip<K>) {
    const auto matrix = Strip<K, K::n>::at(block, 0, 0, K::n);
    fetch_strip(block, matrix, a);
    await_entries<K>();
    use(matrix, factor_whole(block, matrix, arguments));
  } else if constexpr (K::writes_factors) {
    const auto kept = own_factors<K>(arguments);
    use(kept, factor_in_strips(block, a, kept, arguments));
  } else {
    const WorkspaceSlot<K> slot(block, arguments.workspace);
    const InMemory<K, typename K::Home> home(slot.operand(), 0);
    use(home, factor_in_strips(block, a, home, arguments));
  }
}

// The row of A that each row of the factors came from. Needs a barrier before it is used.
template <class K>
SHOAL_DEVICE void note_origins(const Block<K>& block, int* origins) {
  for (int i = block.thread; i < K::n; i += K::threads) {
    int row = i;
    SHOAL_UNROLL_BY(1)
    for (int k = last_panel<K>; k >= 0; k -= K::panel_width)
      row = exchanges_of(block)[k / K::panel_width].undo(k, row);
    origins[i] = row;
  }
}

// Each thread follows its rows back through the panels' exchanges, and gathers each panel on the way.
template <class K, class Factors, class A, bool InPlace = !on_chip<K>>
SHOAL_DEVICE void store_factors(const Block<K>& block, const Factors& factors, const A& a) {
  constexpr int slots = (K::n + K::threads - 1) / K::threads;
  int sources[slots];
  SHOAL_UNROLL
  for (int r = 0; r < slots; ++r) sources[r] = r * K::threads + block.thread;
  SHOAL_UNROLL_BY(1)
  for (int k = last_panel<K>; k >= 0; k -= K::panel_width) {
    typename K::Element entries[slots][K::panel_width];
    // Calls visit(r, row) for each of this thread's rows that has to be written.
    const auto for_each_moved = [&](auto visit) {
      SHOAL_UNROLL
      for (int r = 0; r < slots; ++r) {
        const int i = r * K::threads + block.thread;
        if (i < K::n && (!InPlace || sources[r] != i)) visit(r, i);
      }
    };
    for_each_moved([&](int r, int /*i*/) {
      const auto row = factors.from(sources[r], k);
      SHOAL_UNROLL
      for (int m = 0; m < K::panel_width; ++m)
        entries[r][m] = in_panel<K>(k, m) ? row.load(0, m) : unset<typename K::Element>();
    });
    if constexpr (InPlace) Block<K>::barrier();
    for_each_moved([&](int r, int i) {
      const auto row = a.from(i, k);
      SHOAL_UNROLL
      for (int m = 0; m < K::panel_width; ++m) {
        if (in_panel<K>(k, m)) row.store(0, m, entries[r][m]);
      }
    });
    SHOAL_UNROLL
    for (int r = 0; r < slots; ++r) {
      if (r * K::threads + block.thread < K::n)
        sources[r] = exchanges_of(block)[k / K::panel_width].undo(k, sources[r]);
    }
  }
}

// Puts L in LAPACK's order where it lies, after which its exchanges must not be replayed.
template <class K, class Factors>
SHOAL_DEVICE void order_factors(const Block<K>& block, const Factors& factors) {
  if constexpr (K::pivoting) store_factors<K, Factors, Factors, true>(block, factors, factors);
  Block<K>::barrier();
}

// Whether keep_factors puts the factors in order where they lie. A thread's gathered row would reach a matrix
// that is stored by rows in scraps of sectors.
template <class K>
constexpr bool keeps_in_order = K::writes_factors && (!on_chip<K> || InMemory<K, typename K::A>::by_rows);

// Gives the factors to the caller.
template <class K, class Factors>
SHOAL_DEVICE void keep_factors(const Block<K>& block, const Factors& factors, const Arguments& arguments) {
  const auto kept = own_factors<K>(arguments);
  if constexpr (on_chip<K> && keeps_in_order<K>) {
    order_factors(block, factors);
    store_strip(block, factors.template leading<K::n>(), kept);
  } else {
    store_factors(block, factors, kept);
  }
}

}  // namespace shoal::device
