// getrf by one warp, left-looking, with only L on chip. So twice as many systems fit a multiprocessor.
//
// A strip of 16 columns comes from global memory straight into accumulators, with its rows in the order that
// the exchanges so far have given them. All of L passes by it there. Its part of U is then finished, and goes
// back. The rest joins L in shared memory, where it is factored as two panels.
//
// A tile is eight rows of a strip, transposed: lane 4 g + t has rows t and t + 4 of columns g and g + 8. A
// finished tile is then the left operand of the products that update the later ones
// (base/chained_products.cuh). The last row and column stand in for any past them.
#pragma once

#include "base/chained_products.cuh"
#include "base/negligible.cuh"
#include "block/rhs.cuh"
#include "lu/left_looking_copies.cuh"
#include "lu/panel.cuh"

namespace shoal::device {

template <class K, class Copies>
class LeftLooking {
  using T = typename K::Element;
  using Tile = T[4];
  using Columns = StripColumns<T>;
  using Own = AtPlace<K, place_of_team<K>>;
  static constexpr int tiles = (K::n + 7) / 8;
  static constexpr int last_strip = (K::n - 1) / 16 * 16;

 public:
  SHOAL_DEVICE explicit LeftLooking(const Arguments& arguments)
      : arguments_(arguments),
        block_(place_of_team<K>() * K::team_bytes),
        copies_(arguments, block_.shared),
        wanted_(is_wanted_at<K>(arguments, place_of_team<K>())) {}

  SHOAL_DEVICE void factor() {
    copies_.expect(0);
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
      if (wanted_ && block_.lane < smaller(8, K::n - k))
        OwnPivots<Own>(arguments_).store(k + block_.lane, pivot + 1);
      Warp::barrier();
      exchange_rows(k);
      Warp::barrier();
    }
    see_diagonal_blocks();
    copies_.send_lower();
    if (!wanted_) return;
    const int info = first_negligible();
    if (block_.lane == 0) report(arguments_, own_number<Own>(arguments_), info);
  }

 private:
  SHOAL_DEVICE Columns columns_from(int k) const { return device::columns_from<K>(block_.shared, k); }

  // Where a lane's two entries of a product's right operand are, for the tile at row 0.
  struct Operands {
    const T* at[2];
  };

  SHOAL_DEVICE unsigned char* origins() const {
    return block_.template region<typename K::Origins, unsigned char[8 * tiles]>();
  }
  SHOAL_DEVICE Exchanges<K>& exchanges() const {
    return block_.template region<typename K::PanelExchanges, Exchanges<K>>();
  }

  SHOAL_DEVICE int row(int e) const { return block_.lane % 4 + e % 2 * 4; }
  SHOAL_DEVICE int column(int e) const { return block_.lane / 4 + e / 2 * 8; }

  SHOAL_DEVICE void take_strip(int k) {
    copies_.await();
    Tile strip[tiles];
    SHOAL_UNROLL
    for (int each = 0; each < 4 * tiles; ++each) {
      const int e = each % 4;
      strip[each / 4][e] = copies_.load(origins()[each / 4 * 8 + row(e)], smaller(k + column(e), K::n - 1));
    }
    if (K::systems == 1 && k < last_strip) copies_.expect(k + 16);
    Warp::barrier();
    // Unrolled, this would overflow the instruction cache. So each turn moves the tiles up by one.
    SHOAL_UNROLL_BY(1)
    for (int top = 0; top < k; top += 8) {
      const Columns l = columns_from(top).from_row(top);
      Tile minus_u;
      finish<0>(l, strip[0], minus_u);
      SHOAL_UNROLL
      for (int e = 0; e < 4; ++e) {
        largest_ = with_size_of(largest_, strip[0][e]);
        if (K::n % 16 == 0 || k + column(e) < K::n)
          copies_.store(top + row(0), k + column(0), e % 2 * 4, e / 2 * 8, strip[0][e]);
      }
      const Operands operands = operands_in(l);
      // A few tiles past the last row cost less than a branch for each.
      SHOAL_UNROLL
      for (int first = 1; first < tiles; first += 3) {
        if (top + 8 * first >= K::n) break;
        SHOAL_UNROLL
        for (int i = first; i < smaller(first + 3, tiles); ++i) {
          SHOAL_UNROLL
          for (int e = 0; e < 4; ++e) strip[i - 1][e] = strip[i][e];
          add_product(strip[i - 1], minus_u, operands.at[0][8 * i], operands.at[1][8 * i]);
        }
      }
    }
    // Those tiles may have been read from this strip's own place.
    Warp::barrier();
    const Columns own = columns_from(k);
    T* const left = &own.entry(k + row(0), column(0));
    T* const right = left + 8 * own.ld;
    SHOAL_UNROLL
    for (int i = 0; i < tiles; ++i) {
      if (k + 8 * i >= K::n) break;
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) {
        left[8 * i + 4 * e] = strip[i][e];
        if (tiles % 2 == 0 || k < last_strip) right[8 * i + 4 * e] = strip[i][2 + e];
      }
    }
    copies_.send_upper(k);
    if (K::systems > 1 && k < last_strip) copies_.expect(k + 16);
  }

  // Takes the tile that faces a panel's diagonal block through that triangle, in its entries from First on.
  // The rows of `l` count from that block.
  template <int First>
  SHOAL_DEVICE void finish(const Columns& l, Tile& tile, Tile& negated) const {
    SHOAL_UNROLL
    for (int m = 0; m < 7; ++m) {
      const T* const own = &l.entry(row(0), m);
      SHOAL_UNROLL
      for (int half = First; half < 4; half += 2) {
        const T known = Team<4>::broadcast(tile[half + m / 4], m % 4);
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e) {
          if ((e == 1 || m < 3) && row(e) > m)
            tile[half + e] = minus_product(tile[half + e], own[4 * e], known);
        }
      }
    }
    SHOAL_UNROLL
    for (int e = 0; e < 4; ++e) negated[e] = -tile[e];
  }

  SHOAL_DEVICE Operands operands_in(const Columns& l) const {
    const int i = column(0) / 2 + column(0) % 2 * 4;
    return {{&l.entry(i, row(0)), &l.entry(i, row(1))}};
  }

  // By the first panel of its strip.
  SHOAL_DEVICE void update_second_panel(int k) const {
    const Columns l = columns_from(k - 8).from_row(k - 8);
    T* const own = &l.entry(row(0), column(2));
    Tile top = {T{}, T{}, own[0], own[4]};
    Tile minus_u;
    finish<2>(l, top, minus_u);
    own[0] = top[2], own[4] = top[3];
    const Operands operands = operands_in(l);
    // Two tiles go together, so that their products overlap. The second may repeat the first.
    SHOAL_UNROLL_BY(1)
    for (int first = 8; k - 8 + first < K::n; first += 16) {
      const int rows[] = {first, k + first < K::n ? first + 8 : first};
      Tile pair[2] = {};
      SHOAL_UNROLL
      for (int i = 0; i < 2; ++i) {
        pair[i][2] = own[rows[i]], pair[i][3] = own[rows[i] + 4];
        add_product(pair[i], minus_u, operands.at[0][rows[i]], operands.at[1][rows[i]]);
      }
      SHOAL_UNROLL
      for (int i = 0; i < 2; ++i) own[rows[i]] = pair[i][2], own[rows[i] + 4] = pair[i][3];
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

  SHOAL_DEVICE void see_diagonal_blocks() {
    const int j = block_.lane % 16;
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k + j < K::n; k += 16) {
      const Columns own = columns_from(k);
      least_pivot_ = smaller(least_pivot_, rough_size(own.entry(k + j, j)));
      SHOAL_UNROLL
      for (int more = 0; more < 16; more += 2) {
        const int i = block_.lane / 16 + more;
        if (i < j) largest_ = with_size_of(largest_, own.entry(k + i, j));
      }
    }
  }

  SHOAL_DEVICE int first_negligible() const {
    if (!warp_any(least_pivot_ <= suspect_size<T, K::n>(Warp::max(largest_)))) return 0;
    typename Block<K>::Votes unused;
    return block_.first_where(unused, [&](int k) { return is_negligible(own_factors<Own>(arguments_), k); });
  }

  const Arguments& arguments_;
  Block<K> block_;
  Copies copies_;
  bool wanted_;
  unsigned largest_ = 0;  // of the entries of U that this lane has seen, off its diagonal
  unsigned least_pivot_ = ~0U;
};

template <class K>
SHOAL_DEVICE void lu_left_looking(const Arguments& arguments) {
  if constexpr (K::systems == 1) {
    LeftLooking<K, OwnCopies<K>>(arguments).factor();
  } else {
    LeftLooking<K, JointCopies<K>>(arguments).factor();
  }
}

}  // namespace shoal::device
