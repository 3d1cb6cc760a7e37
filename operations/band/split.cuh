// Solves tridiagonal systems in pieces (band/pieces.cuh), so that each entry moves once. A system has
// K::lanes threads of K::rows rows each, and a block has K::systems systems. One that ends in doubt is solved
// afresh by one thread, in LAPACK's order.
//
// A longer system is a series of such segments. A second tree joins those, and each is then reduced again to
// find its unknowns.
//
// Rows past the last are multiples of the identity's. In a periodic system they say that the unknowns on
// either side of them are equal, which carries the system's last two ends along to the end of the padding.
#pragma once

#include "band/sweep.cuh"
#include "band/tree.cuh"

namespace shoal::device {

template <class K>
class Split {
  using T = typename K::Element;
  using Matrix = Tridiagonal<K>;
  using Places = typename Tree<K>::Places;
  static constexpr int span = K::lanes * K::rows;
  // A gap after each run that fills the banks spreads the lanes' own rows over them.
  static constexpr unsigned bank_run = K::rows % 4 == 0 ? 128 / sizeof(T) : warp_lanes * K::rows;
  static constexpr int transit_ld = K::rows + 1;

 public:
  SHOAL_DEVICE Split(const Arguments& arguments, const Block<K>& block)
      : arguments_(arguments),
        block_(block),
        n_(length_of<K>(arguments)),
        segments_(K::segmented ? (n_ + span - 1) / span : 1) {}

  // Returns whether the system whose index is this thread's number, if there is one, was solved.
  SHOAL_DEVICE bool solve(int column) const {
    const int thread = block_.thread;
    const bool closes = thread < K::systems;
    const int place = Tree<K>::place_of(lane(), index());
    const bool mirrored = Tree<K>::is_mirrored(lane());
    const Tree<K> tree(block_.template region<typename K::Pieces, Places>(), thread);
    bool sound = false;
    if constexpr (K::segmented) {
      const Tree<K> outer = outer_tree();
      if (lane() >= segments_) outer.put(place, padding_piece(), mirrored);
      SHOAL_UNROLL_BY(1)
      for (int segment = 0; segment < segments_; ++segment) {
        tree.put(place, Leaf<T, K::rows>().reduce(load(segment, column)), mirrored);
        tree.gather();
        if (closes)
          outer.put(Tree<K>::place_of(segment, thread), tree.piece(root()), Tree<K>::is_mirrored(segment));
        Block<K>::barrier();
      }
      outer.gather();
      if (closes) sound = close_system(outer);
      outer.spread();
    }
    SHOAL_UNROLL_BY(1)
    for (int segment = 0; segment < segments_; ++segment) {
      Leaf<T, K::rows> leaf;
      tree.put(place, leaf.reduce(load(segment, column)), mirrored);
      tree.gather();
      if constexpr (K::segmented) {
        if (closes) tree.put(root(), outer_tree().ends(Tree<K>::place_of(segment, thread)));
      } else {
        if (closes) sound = close_system(tree);
      }
      tree.spread();
      T x[K::rows];
      leaf.solve(tree.ends(place), x);
      store(x, segment, column);
    }
    return sound;
  }

 private:
  // Where systems are adjacent in memory, so are their threads.
  SHOAL_DEVICE int lane() const { return K::across ? block_.thread / K::systems : block_.thread % K::lanes; }
  SHOAL_DEVICE int index() const { return K::across ? block_.thread % K::systems : block_.thread / K::lanes; }

  SHOAL_DEVICE Index system(int index) const { return Assignment<K>::in_block(arguments_, index).k; }
  SHOAL_DEVICE int root() const { return Tree<K>::place_of(0, block_.thread); }
  SHOAL_DEVICE Tree<K> outer_tree() const {
    return {block_.template region<typename K::Segments, Places>(), block_.thread};
  }
  SHOAL_DEVICE auto& stores() const { return block_.template region<typename K::Stores, bool[K::systems]>(); }

  SHOAL_DEVICE bool close_system(const Tree<K>& tree) const {
    Ends<T> ends;
    const bool sound = close<K::periodic>(tree.piece(root()), (segments_ * span - n_) % 2 != 0, ends);
    tree.put(root(), ends);
    stores()[block_.thread] = sound && Assignment<K>::in_block(arguments_, block_.thread).wanted;
    return sound;
  }

  // The entry that a thread moves as its r-th. Unless systems are adjacent, the lanes of a warp move
  // consecutive rows, and trade them for their own through shared memory.
  struct Spot {
    int index;
    int row;
  };
  SHOAL_DEVICE Spot spot(int r, int segment) const {
    if constexpr (K::across) return {index(), segment * span + lane() * K::rows + r};
    const auto in_warp = static_cast<unsigned>(r * warp_lanes + block_.lane);
    if constexpr (K::lanes >= warp_lanes) {
      constexpr int warps = K::lanes / warp_lanes;
      return {block_.warp / warps,
              segment * span + block_.warp % warps * warp_lanes * K::rows + static_cast<int>(in_warp)};
    } else {
      return {block_.warp * (warp_lanes / K::lanes) + static_cast<int>(in_warp / span),
              segment * span + static_cast<int>(in_warp % span)};
    }
  }

  template <bool ToOwn>
  SHOAL_DEVICE void trade(T (&entries)[K::rows]) const {
    if constexpr (!K::across) {
      T* const transit = block_.template region<typename K::Transit, T[K::threads * transit_ld]>() +
                         block_.warp * warp_lanes * transit_ld;
      const auto at = [&](int r, bool own) -> T& {
        const auto first = static_cast<unsigned>(own ? block_.lane * K::rows : block_.lane);
        return transit[first + first / bank_run + (own ? r : r * warp_lanes + r * warp_lanes / bank_run)];
      };
      SHOAL_UNROLL
      for (int r = 0; r < K::rows; ++r) at(r, !ToOwn) = entries[r];
      warp_barrier();
      SHOAL_UNROLL
      for (int r = 0; r < K::rows; ++r) entries[r] = at(r, ToOwn);
      warp_barrier();
    }
  }

  // The padding's entries are as large as the last row's and the corners, so its rounding errors are like
  // theirs.
  SHOAL_DEVICE T padding() const {
    const Matrix matrix(arguments_, system(index()));
    RealOf<T> size = larger(magnitude(matrix.lower(n_ - 1)), magnitude(matrix.middle(n_ - 1)));
    if constexpr (K::periodic)
      size = larger(size, larger(magnitude(matrix.upper(n_ - 1)), magnitude(matrix.lower(0))));
    return from_real<T>(size);
  }

  SHOAL_DEVICE Piece<T> padding_piece() const {
    const T entry = padding();
    const T other = K::periodic ? -entry : T{};
    const int size = static_cast<int>(rough_size(entry));
    return {{{{other, {}, entry, {}, {}}, size}, {{{}, entry, {}, other, {}}, size}}, {size, size}, size};
  }

  SHOAL_DEVICE Diagonals<T, K::rows> load(int segment, int column) const {
    Diagonals<T, K::rows> rows;
    SHOAL_UNROLL
    for (int r = 0; r < K::rows; ++r) {
      const Spot at = spot(r, segment);
      const Index k = system(at.index);
      const Matrix matrix(arguments_, k);
      rows.lower[r] = matrix.lower(at.row);
      rows.middle[r] = matrix.middle(at.row);
      rows.upper[r] = matrix.upper(at.row);
      rows.b[r] = Sides<K>(arguments_, k, n_).b.load(at.row < n_, at.row, column);
    }
    const T entry = padding();
    start_loads();
    trade<true>(rows.lower);
    trade<true>(rows.middle);
    trade<true>(rows.upper);
    trade<true>(rows.b);
    SHOAL_UNROLL
    for (int r = 0; r < K::rows; ++r) {
      const bool pads = segment * span + lane() * K::rows + r >= n_;
      rows.middle[r] = pick(pads, K::periodic ? T{} : entry, rows.middle[r]);
      if constexpr (!K::periodic) continue;
      rows.lower[r] = pick(pads, entry, rows.lower[r]);
      rows.upper[r] = pick(pads, -entry, rows.upper[r]);
    }
    return rows;
  }

  SHOAL_DEVICE void store(T (&x)[K::rows], int segment, int column) const {
    trade<false>(x);
    SHOAL_UNROLL
    for (int r = 0; r < K::rows; ++r) {
      const Spot at = spot(r, segment);
      const Sides<K> sides(arguments_, system(at.index), n_);
      const bool wanted = stores()[at.index];
      sides.x.store(wanted && at.row < n_, at.row, column, x[r]);
    }
  }

  const Arguments& arguments_;
  const Block<K>& block_;
  int n_;
  int segments_;
};

// Asks the L2 cache for the systems of the block that is K::ahead places later, if little lies between them.
template <class K, class P>
SHOAL_DEVICE void prefetch_lines([[maybe_unused]] const Arguments& arguments, [[maybe_unused]] int rows) {
  if constexpr (K::ahead > 0 && P::layout == Layout::column_major) {
    const Index first = arguments.first + (static_cast<Index>(block_index()) + K::ahead) * K::systems;
    const Index stride = arguments.operands[P::at].stride;
    if (first + K::systems < arguments.end && stride >= rows && stride <= rows + 1)
      prefetch_bytes(View<K, P>(arguments, first, rows).address(),
                     K::systems * stride * sizeof(typename K::Element));
  }
}

template <class K>
SHOAL_DEVICE void gtsv_split(const Arguments& arguments) {
  const Block<K> block;
  if (block.thread == K::threads - 1) {
    const int n = length_of<K>(arguments);
    prefetch_lines<K, typename K::Dl>(arguments, K::periodic ? n : n - 1);
    prefetch_lines<K, typename K::D>(arguments, n);
    prefetch_lines<K, typename K::Du>(arguments, K::periodic ? n : n - 1);
    prefetch_lines<K, typename K::B>(arguments, n);
  }
  const Scratch<K> scratch(block, arguments);
  bool sound = false;
  for_each_pass<K>(arguments, [&](int column) { sound = Split<K>(arguments, block).solve(column); });
  // The scratch memory may be that of the pieces.
  Block<K>::barrier();
  if (block.thread < K::systems) {
    const auto system = Assignment<K>::in_block(arguments, block.thread);
    if (system.wanted && !sound)
      sweep_system<K, K::systems>(arguments, system, scratch.data() + block.thread);
    if (system.wanted && sound && slice_index() == 0) report(arguments, system.k, 0);
  }
}

}  // namespace shoal::device
