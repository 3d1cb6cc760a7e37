// getrf by one warp, left-looking, with only L on chip. So twice as many systems fit a multiprocessor.
//
// A strip of 16 columns comes from global memory straight into accumulators, with its rows in the order that
// the exchanges so far have given them. All of L passes by it there. Its part of U is then finished, and goes
// back. The rest joins L in shared memory, where it is factored as two panels.
//
// A tile is eight rows of a strip, transposed: lane 4 g + t has rows t and t + 4 of columns g and g + 8. A
// finished tile is then the left operand of the products that update the later ones
// (lu/chained_products.cuh). The last row and column stand in for any past them.
#pragma once

#include "base/negligible.cuh"
#include "block/rhs.cuh"
#include "lu/chained_products.cuh"
#include "lu/panel.cuh"

namespace shoal::device {

template <class K>
class LeftLooking {
  using T = typename K::Element;
  using Tile = T[4];
  static constexpr int tiles = (K::n + 7) / 8;
  static constexpr int last_strip = (K::n - 1) / 16 * 16;

 public:
  SHOAL_DEVICE explicit LeftLooking(const Arguments& arguments) : arguments_(arguments) {}

  SHOAL_DEVICE void factor() {
    for (int i = block_.lane; i < 8 * tiles; i += warp_lanes)
      origins()[i] = static_cast<unsigned char>(smaller(i, K::n - 1));
    Warp::barrier();
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < K::n; k += 8) {
      if (k % 16 == 0) {
        take_strip(k);
      } else {
        update_second_panel(k);
      }
      Warp::barrier();
      const Columns panel = columns_from(k);
      const int pivot = factor_panel(block_, k, {panel.data, panel.ld, &exchanges()}).pivot;
      if (block_.lane < smaller(8, K::n - k)) OwnPivots<K>(arguments_).store(k + block_.lane, pivot + 1);
      Warp::barrier();
      exchange_rows(k);
      Warp::barrier();
    }
    store_strips();
    report_info(block_, arguments_, first_negligible());
  }

 private:
  // Rows keep their numbers, though those above the strip's own diagonal block are not there.
  struct Columns {
    SHOAL_DEVICE T& entry(int i, int j) const { return data[j * ld + i]; }

    T* data;
    int ld;
  };

  // From the panel at k to the end of its strip.
  SHOAL_DEVICE Columns columns_from(int k) const {
    const int first = k & ~15;
    const int ld = K::pitch - first;
    return {reinterpret_cast<T*>(block_.shared) + first * (K::pitch + 7 - first / 2) + (k - first) * ld, ld};
  }

  SHOAL_DEVICE unsigned char* origins() const {
    return block_.template region<typename K::Origins, unsigned char[8 * tiles]>();
  }
  SHOAL_DEVICE Exchanges<K>& exchanges() const {
    return block_.template region<typename K::PanelExchanges, Exchanges<K>>();
  }

  SHOAL_DEVICE int row(int e) const { return block_.lane % 4 + e % 2 * 4; }
  SHOAL_DEVICE int column(int e) const { return block_.lane / 4 + e / 2 * 8; }

  SHOAL_DEVICE void take_strip(int k) {
    const auto a = own_matrix<K>(arguments_);
    Tile strip[tiles];
    SHOAL_UNROLL
    for (int each = 0; each < 4 * tiles; ++each) {
      const int e = each % 4;
      strip[each / 4][e] = a.load(origins()[each / 4 * 8 + row(e)], smaller(k + column(e), K::n - 1));
    }
    if (k < last_strip) prefetch_strip(k + 16);
    SHOAL_UNROLL
    for (int j = 0; j < last_strip / 8; ++j) {
      if (8 * j >= k) continue;
      const Columns l = columns_from(8 * j);
      Tile minus_u;
      finish<0>(l, 8 * j, strip[j], minus_u);
      SHOAL_UNROLL
      for (int i = 0; i < tiles; ++i) {
        if (i > j) update(l, 8 * i, strip[i], minus_u);
      }
    }
    Warp::barrier();
    const auto kept = own_factors<K>(arguments_).from(row(0), k + column(0));
    const Columns own = columns_from(k);
    SHOAL_UNROLL
    for (int i = 0; i < tiles; ++i) {
      SHOAL_UNROLL
      for (int e = 0; e < 4; ++e) {
        if (8 * i < k) {
          largest_ = with_size_of(largest_, strip[i][e]);
          if (K::n % 16 == 0 || k + column(e) < K::n) kept.store(8 * i + e % 2 * 4, e / 2 * 8, strip[i][e]);
        } else if (e < 2 || tiles % 2 == 0 || k < last_strip) {
          own.entry(8 * i + row(e), column(e)) = strip[i][e];
        }
      }
    }
  }

  // Into the L2 cache, in runs of eight entries.
  SHOAL_DEVICE void prefetch_strip([[maybe_unused]] int k) const {
    if constexpr (K::form != Form::assembled && K::A::layout != Layout::interleaved) {
      const auto a = stored_matrix<K>(arguments_);
      SHOAL_UNROLL
      for (int more = 0; more < 16 * tiles; more += warp_lanes) {
        const int run = block_.lane + more;
        const int i = a.by_rows ? run / 2 : run / 16 * 8;
        const int j = k + (a.by_rows ? run % 2 * 8 : run % 16);
        if (i < own_order<K>(arguments_) && j < own_order<K>(arguments_))
          prefetch_entry(a.from(i, j).address());
      }
    }
  }

  // Takes the tile that faces a panel's diagonal block through that triangle, in its entries from First on.
  template <int First>
  SHOAL_DEVICE void finish(const Columns& l, int top, Tile& tile, Tile& negated) const {
    SHOAL_UNROLL
    for (int m = 0; m < 7; ++m) {
      SHOAL_UNROLL
      for (int half = First; half < 4; half += 2) {
        const T known = Team<4>::broadcast(tile[half + m / 4], m % 4);
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e) {
          if (e == 0 && m >= 3) continue;
          const T entry = l.entry(top + row(e), m);
          if (row(e) > m) tile[half + e] = minus_product(tile[half + e], entry, known);
        }
      }
    }
    SHOAL_UNROLL
    for (int e = 0; e < 4; ++e) negated[e] = -tile[e];
  }

  SHOAL_DEVICE void update(const Columns& l, int top, Tile& tile, const Tile& minus_u) const {
    const int i = top + column(0) / 2 + column(0) % 2 * 4;
    add_product(tile, minus_u, l.entry(i, row(0)), l.entry(i, row(1)));
  }

  // By the first panel of its strip.
  SHOAL_DEVICE void update_second_panel(int k) const {
    const Columns own = columns_from(k - 8);
    const auto change = [&](int top, auto how) {
      Tile tile = {T{}, T{}, own.entry(top + row(2), column(2)), own.entry(top + row(3), column(3))};
      how(tile);
      SHOAL_UNROLL
      for (int e = 2; e < 4; ++e) own.entry(top + row(e), column(e)) = tile[e];
    };
    Tile minus_u;
    change(k - 8, [&](Tile& tile) { finish<2>(own, k - 8, tile, minus_u); });
    // Each pair is loaded before either is stored, so that their products overlap.
    SHOAL_UNROLL_BY(1)
    for (int top = k; top < K::n; top += 16) {
      change(top, [&](Tile& first) {
        if (top + 8 >= K::n) return update(own, top, first, minus_u);
        change(top + 8, [&](Tile& second) {
          update(own, top, first, minus_u);
          update(own, top + 8, second, minus_u);
        });
      });
    }
  }

  // In all the columns on chip but the panel's own. Lane 8 c + m moves row k + m of every fourth column.
  SHOAL_DEVICE void exchange_rows(int k) const {
    const int own = smaller(k + block_.lane % 8, K::n - 1);
    const int source = exchanges().source[own - k];
    const int target = exchanges().target[own - k];
    const bool arrives = source != own && own == k + block_.lane % 8;
    const bool leaves = target >= k + 8;
    if (!warp_any(arrives)) return;
    const unsigned char origin[] = {origins()[source], origins()[own]};
    Warp::barrier();
    if (block_.lane < 8 && arrives) origins()[own] = origin[0];
    if (block_.lane < 8 && leaves) origins()[target] = origin[1];
    SHOAL_UNROLL_BY(1)
    for (int first = 0; first <= k; first += 16) {
      const Columns strip = columns_from(first);
      const auto for_each_column = [&](auto visit) {
        SHOAL_UNROLL
        for (int c = 0; c < 4; ++c) {
          const int panel = first + c / 2 * 8;
          if (panel != k && panel < K::n) visit(c, &strip.entry(0, 4 * c + block_.lane / 8));
        }
      };
      T moving[4][2] = {};
      for_each_column(
          [&](int c, const T* column) { moving[c][0] = column[source], moving[c][1] = column[own]; });
      Warp::barrier();
      for_each_column([&](int c, T* column) {
        if (arrives) column[own] = moving[c][0];
        if (leaves) column[target] = moving[c][1];
      });
    }
  }

  SHOAL_DEVICE void store_strips() {
    const auto kept = own_factors<K>(arguments_);
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < K::n; k += 16) {
      const Columns own = columns_from(k);
      const int j = block_.lane % 16;
      if (k + j < K::n) {
        least_pivot_ = smaller(least_pivot_, rough_size(own.entry(k + j, j)));
        SHOAL_UNROLL
        for (int more = 0; more < 16; more += 2) {
          const int i = block_.lane / 16 + more;
          if (i < j) largest_ = with_size_of(largest_, own.entry(k + i, j));
        }
      }
      if constexpr (InMemory<K, typename K::A>::by_rows) {
        if (k + j >= K::n) continue;
        in_groups<8, 2>(k + block_.lane / 16, K::n,
                        [&](int i, int di) { kept.from(i, k + j).store(di, 0, own.entry(i + di, j)); });
      } else {
        SHOAL_UNROLL_BY(1)
        for (int i = k + block_.lane; i < K::n; i += warp_lanes) {
          SHOAL_UNROLL
          for (int m = 0; m < 16; ++m) {
            if (m < K::n - last_strip || k < last_strip) kept.from(i, k).store(0, m, own.entry(i, m));
          }
        }
      }
    }
  }

  SHOAL_DEVICE int first_negligible() const {
    if (!warp_any(least_pivot_ <= suspect_size<T, K::n>(Warp::max(largest_)))) return 0;
    Warp::barrier();
    typename Block<K>::Votes unused;
    return block_.first_where(unused, [&](int k) { return is_negligible(own_factors<K>(arguments_), k); });
  }

  const Arguments& arguments_;
  Block<K> block_;
  unsigned largest_ = 0;  // of the entries of U that this lane has seen, off its diagonal
  unsigned least_pivot_ = ~0U;
};

template <class K>
SHOAL_DEVICE void getrf_left_looking(const Arguments& arguments) {
  LeftLooking<K>(arguments).factor();
}

}  // namespace shoal::device
