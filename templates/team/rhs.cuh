// A team's right-hand sides and solutions.
#pragma once

#include "team/transfer.cuh"

namespace shoal::device {

// Fills a panel with NaN.
template <class K>
SHOAL_DEVICE void spoil_unless(bool good, Entries<K>* columns) {
  SHOAL_UNROLL
  for (int j = 0; j < K::rhs_width; ++j) {
    SHOAL_UNROLL
    for (int r = 0; r < RowsOf<K>::slots; ++r)
      columns[j][r] = good ? columns[j][r] : not_a_number<typename K::Element>();
  }
}

// B and X, a panel of K::rhs_width columns at a time. With K::many_rhs, the count comes with the launch and
// the grid's slices take the panels in turn; otherwise there is one panel.
//
//   Rhs sides(...); Share::await(); do { sides.load(...); ...; sides.send(...); } while (sides.next());
template <class K>
class Rhs {
  using T = typename K::Element;

 public:
  SHOAL_DEVICE Rhs(const Share<K>& share, const Arguments& arguments)
      : share_(share),
        b_(share, arguments.operands[K::At::b], arguments.nrhs),
        x_(share, arguments.operands[K::At::x], arguments.nrhs),
        nrhs_(arguments.nrhs) {
    fetch(K::many_rhs ? static_cast<Index>(share.slice()) * K::rhs_width : 0);
  }

  // Goes on to the next panel, or else with the block to its next systems.
  SHOAL_DEVICE bool next(Share<K>& share, const Arguments& arguments) {
    if (next()) return true;
    if (!share.next(arguments)) return false;
    *this = Rhs(share, arguments);
    Share<K>::await();
    return true;
  }

  SHOAL_DEVICE bool at_first_panel() const { return panel_.first == 0; }
  SHOAL_DEVICE int width() const { return panel_.width; }

  SHOAL_DEVICE void load(Entries<K>* columns, const RowList<K>& rows = RowsOf<K>::in_order()) const {
    if constexpr (K::assembles_rhs) {
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) {
        SHOAL_UNROLL
        for (int r = 0; r < RowsOf<K>::slots; ++r)
          columns[j][r] = has(j) ? users_rhs<T>(data(), share_.number(), rows[r], column(j)) : T{};
      }
    } else {
      load_columns<K, K::rhs_width>(b_, rows, columns);
    }
  }

  SHOAL_DEVICE void send(Entries<K>* columns, bool failed,
                         const RowList<K>& rows = RowsOf<K>::in_order()) const {
    Team<K::lanes>::barrier();
    // The factors' copy reads the mask, which consume() may change.
    if constexpr (K::consumes && K::masked) Share<K>::barrier();
    if constexpr (!K::consumes) {
      store(columns, failed, rows);
    } else if (!failed && !Team<K::lanes>::is_spare()) {
      SHOAL_UNROLL
      for (int j = 0; j < K::rhs_width; ++j) {
        SHOAL_UNROLL
        for (int r = 0; r < RowsOf<K>::slots; ++r) {
          if (has(j) && RowsOf<K>::holds(r))
            users_consume(data(), share_.number(), rows[r], column(j), columns[j][r]);
        }
      }
    }
  }

  SHOAL_DEVICE bool next() {
    if constexpr (K::many_rhs) {
      const Index first = panel_.first + static_cast<Index>(Share<K>::slices()) * K::rhs_width;
      if (first >= nrhs_) return false;
      Share<K>::barrier();
      fetch(first);
      Share<K>::await();
    }
    return K::many_rhs;
  }

 private:
  // A failed system keeps its b, which if staged is still in the tile that they share. A separate x gets NaN.
  SHOAL_DEVICE void store(Entries<K>* columns, bool failed, const RowList<K>& rows) const {
    spoil_unless<K>(!failed, columns);
    if (!failed || K::assembles_rhs || !K::spares_b || x_.address() != b_.address())
      store_columns<K, K::rhs_width>(x_, rows, columns);
    Share<K>::barrier();
    x_.flush();
  }

  SHOAL_DEVICE bool has(int j) const { return share_.live() && j < panel_.width; }
  SHOAL_DEVICE int column(int j) const { return static_cast<int>(panel_.first) + j; }
  SHOAL_DEVICE const void* data() const { return users_data(share_.arguments()); }

  SHOAL_DEVICE void fetch(Index first) {
    panel_ = {first,
              K::many_rhs && nrhs_ - first < K::rhs_width ? static_cast<int>(nrhs_ - first) : K::rhs_width};
    b_.move_to(panel_);
    x_.move_to(panel_);
    if constexpr (!K::assembles_rhs) b_.fetch();
  }

  Share<K> share_;
  Access<K, typename K::B, T, K::m, K::rhs_width, K::many_rhs> b_;
  Access<K, typename K::X, T, K::m, K::rhs_width, K::many_rhs> x_;
  int nrhs_;
  Panel panel_{};
};

}  // namespace shoal::device
