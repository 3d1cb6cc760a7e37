// Blocked Gauss-Huard elimination of [A B], with column pivoting, by a team of H::warps warps.
//
// After k rows, those rows have been reduced to [I W], and only W is kept: at most a quarter of the matrix.
// The next eight rows, a strip, then stream in, and a step has three parts:
//
//   update   the last panel's V clears its pivot columns from W, and in the same pass W reduces the strip;
//   panel    the strip becomes [I V], and V joins W as its newest block;
//   retire   the last eight positions move into the holes that the pivot columns leave.
//
// In the end W is X. The arithmetic is LU's, but there is no triangular solve, and there are no factors.
//
// A position numbers the m columns that are still in play, those of B first. A record is a position's entries
// in eight rows, and a block is m records. Shared memory has -W as blocks end to end. Each update packs them
// closer, so that the columns that leave make room for the rows that come.
//
// The update works on transposed tiles of 16 positions by 8 rows, and the warps take their halves in turn.
// The first warp does the panel and retires, while any others fetch the next strip.
#pragma once

#include "lu/huard_guard.cuh"
#include "lu/huard_panel.cuh"
#include "lu/huard_strip.cuh"

namespace shoal::device {

template <class K>
class Huard {
  using T = typename K::Element;
  using H = typename K::Huard;
  using R = Records<T>;
  using Strip = HuardStrip<K>;
  using Own = AtPlace<K, place_of_team<K>>;
  static constexpr int steps = (K::n + 7) / 8;
  static constexpr int last_rows = K::n - 8 * (steps - 1);
  static constexpr int positions = K::n + H::width;
  static constexpr int threads = H::warps * warp_lanes;
  static constexpr int span = 16 * H::warps;  // the positions in one tile from each warp
  static constexpr bool is_double = sizeof(T) == 8 && Parts<T>::count == 1;
  static constexpr bool holds_x = H::width == 1 && H::warps == 1;
  static constexpr int x_slots = holds_x ? (K::n + warp_lanes - 1) / warp_lanes : 1;

 public:
  // `warp` is counted within the team, whose memory is `shared`.
  SHOAL_DEVICE Huard(const Arguments& arguments, unsigned char* shared, int warp)
      : arguments_(arguments),
        shared_(shared),
        warp_(warp),
        lane_(Warp::lane()),
        strip_(arguments, shared, thread()) {}

  // Returns whether this warp doubts the result. It writes nothing to global memory.
  SHOAL_DEVICE bool solve() {
    strip_.fetch(0);
    SHOAL_UNROLL
    for (int more = 0; more < positions; more += threads) {
      const int p = thread() + more;
      const unsigned column = p < H::width ? Strip::offset_of_side(p) : Strip::offset_of(positions - 1 - p);
      if (p < positions) seats()[p] = {narrow(R::place(p)), narrow(column)};
    }
    if constexpr (H::unrolled) {
      if (!steps_from<0>()) return true;
    } else {
      SHOAL_UNROLL_BY(1)
      for (int s = 0; s < steps; ++s) {
        forget_lane();
        step<0, steps - 1>(s);
        if (gives_up()) return true;
      }
    }
    if constexpr (holds_x) {
      finish_in_lanes();
    } else {
      finish();
    }
    return guard_.doubts();
  }

  // After a barrier of the team.
  SHOAL_DEVICE void store() const {
    const auto x = own_sides<Own, typename K::X>(arguments_, arguments_.operands[K::At::x]);
    const int order = own_order<Own>(arguments_);
    [[maybe_unused]] const int columns = K::many_rhs ? arguments_.nrhs : H::width;
    [[maybe_unused]] constexpr bool by_rows = decltype(x)::by_rows;
    const auto send = [&](int i, int j, T value) {
      if constexpr (K::consumes) {
        users_consume(users_data(arguments_), own_number<Own>(arguments_), i, j, value);
      } else {
        x.store(i, j, value);
      }
    };
    if constexpr (holds_x) {
      SHOAL_UNROLL
      for (int r = 0; r < x_slots; ++r) {
        const int row = r * warp_lanes + lane_;
        if (row >= K::n) break;
        if (const int i = unknown_of(row); !K::padded || i < order) send(i, 0, x_[r]);
      }
    } else {
      SHOAL_UNROLL_BY(K::n * H::width >= 4 * threads ? 4 : 1)
      for (unsigned e = thread(); e < K::n * H::width; e += threads) {
        const int i = static_cast<int>(by_rows ? e / H::width : e % K::n);
        const int j = static_cast<int>(by_rows ? e % H::width : e / K::n);
        if (i >= order || j >= columns) continue;
        const int row = rows_of_unknowns()[i];
        send(i, j, -block(row / 8, H::width).load(R::at(R::place(j), row % 8)));
      }
    }
  }

 private:
  // Where a position's record was before the last panel, and the offset of its column in a strip.
  struct alignas(4) Seat {
    unsigned short source;
    unsigned short column;
  };
  using Pair = Pack<unsigned short, 2>;

  // What the lanes of a tile's halves hold. One that has no position doubles position 0.
  template <int Tiles>
  struct Held {
    int m;
    Seat seats[2 * Tiles];
  };

  static SHOAL_CONSTEXPR int tiles_for(int m) { return (m + span - 1) / span; }
  static SHOAL_CONSTEXPR int slots_for(int m) { return (m + warp_lanes - 1) / warp_lanes; }
  static SHOAL_DEVICE unsigned short narrow(unsigned offset) { return static_cast<unsigned short>(offset); }

  SHOAL_DEVICE Seat* seats() const { return region_in<typename H::Seats, Seat[positions]>(shared_); }
  SHOAL_DEVICE unsigned short* rows_of_unknowns() const { return reinterpret_cast<unsigned short*>(seats()); }
  // The offset of each finished row's pivot column in a strip, and the places of the last panel's pivots.
  SHOAL_DEVICE Pair* finished() const { return region_in<typename H::Finished, Pair[4 * steps]>(shared_); }
  SHOAL_DEVICE Pair* pivots() const { return region_in<typename H::Pivots, Pair[4]>(shared_); }
  SHOAL_DEVICE Posts<T> posts() const { return Posts<T>(shared_ + H::Posts::offset); }
  SHOAL_DEVICE R block(int c, int m) const { return R(shared_ + H::Blocks::offset).from(c * m); }

  SHOAL_DEVICE int thread() const { return warp_ * warp_lanes + lane_; }
  SHOAL_DEVICE int g() const { return lane_ >> 2; }
  SHOAL_DEVICE int t() const { return lane_ & 3; }
  SHOAL_DEVICE int position(int half) const { return 8 * (half * H::warps + warp_) + g(); }

  static SHOAL_DEVICE void barrier() { H::warps == 1 ? warp_barrier() : block_barrier(); }
  // Of the threads that fill the strip and those that read it.
  static SHOAL_DEVICE void strip_barrier() { H::together ? block_barrier() : barrier(); }
  // Otherwise the compiler keeps addresses from step to step, and they spill.
  SHOAL_DEVICE void forget_lane() { lane_ = Warp::broadcast(lane_, lane_) & (warp_lanes - 1); }

  // A team that shares no barrier need not finish what LU will do again. Its warps all see the same growth.
  SHOAL_DEVICE bool gives_up() const {
    if (H::together || !(H::warps == 1 ? guard_.doubts() : guard_.has_seen_growth())) return false;
    await_copies();
    return true;
  }

  // Returns whether it took them all.
  template <int S>
  SHOAL_DEVICE bool steps_from() {
    if (K::n > 24) forget_lane();
    step<S, S>(S);
    if constexpr (S + 1 < steps) {
      return !(S % 2 == 0 && gives_up()) && steps_from<S + 1>();
    } else {
      return true;
    }
  }

  // For an s from First to Last.
  template <int First, int Last>
  SHOAL_DEVICE void step(int s) {
    constexpr int fewest = positions - 8 * Last;
    constexpr int most = positions - 8 * First;
    const int m = positions - 8 * s;
    const int rows = s + 1 < steps ? 8 : last_rows;
    await_copies();
    strip_barrier();
    HuardPanel<K> panel(posts(), lane_, m);
    const bool in_tiles = tiles_for(m) <= H::narrow;
    if constexpr (First == 0) {
      if (s == 0) reduce<tiles_for(most), true>(s, m, panel);
    }
    if constexpr (Last > 0) {
      if (s > 0) reduce_by_tiles<tiles_for(fewest), tiles_for(First == 0 ? most - 8 : most)>(s, m, panel);
    }
    if (!in_tiles) {
      strip_barrier();
      if (s + 1 < steps) strip_.fetch(8 * s + 8);
      if (warp_ == 0) factor_by_slots<slots_for(fewest), slots_for(most)>(block(s, m), m, panel);
    }
    if (warp_ != 0) return;
    pivot_ = panel.pivot();
    if (guard_.see_posts(posts(), lane_, rows, !in_tiles)) judge_pivots(s, m, rows, !in_tiles);
    retire(s, m - rows, rows);
  }

  template <int Fewest, int Tiles>
  SHOAL_DEVICE void reduce_by_tiles(int s, int m, HuardPanel<K>& panel) {
    if constexpr (Tiles > Fewest) {
      if (m <= span * (Tiles - 1)) return reduce_by_tiles<Fewest, Tiles - 1>(s, m, panel);
    }
    reduce<Tiles, false>(s, m, panel);
  }

  template <int Fewest, int Slots>
  static SHOAL_DEVICE void factor_by_slots(R block, int m, HuardPanel<K>& panel) {
    if constexpr (Slots > Fewest) {
      if (slots_for(m) < Slots) return factor_by_slots<Fewest, Slots - 1>(block, m, panel);
    }
    if constexpr (H::narrow * 16 < Slots * warp_lanes) panel.template factor_in_lanes<Slots>(block);
  }

  // Takes the strip to its block. A narrow one is factored on the way.
  template <int Tiles, bool First>
  SHOAL_DEVICE void reduce(int s, int m, [[maybe_unused]] HuardPanel<K>& panel) {
    const Held<Tiles> held = hold<Tiles>(m);
    T strip[Tiles][4] = {};
    SHOAL_UNROLL
    for (int h = 0; h < 2 * Tiles; ++h) {
      if (exists(held, h)) strip_.load_pair(8 * s, 2 * t(), held.seats[h].column, strip[h / 2] + h % 2 * 2);
    }
    if constexpr (!First) {
      const auto subtract = [&](const T(&y)[Tiles][4], const T(&a)[2]) { multiply(m, strip, y, a); };
      update(s, m + 8, held, subtract, true);
    }
    if constexpr (Tiles <= H::narrow) {
      if (First || H::together) strip_barrier();
      if (s + 1 < steps) strip_.fetch(8 * s + 8);
      panel.factor_in_tiles(strip);
    }
    scatter(block(s, m), held, strip);
  }

  // Calls use(y, a) with each block of the new -W, and the strip's entries in that block's pivot columns.
  template <int Tiles, class Use>
  SHOAL_DEVICE void update(int s, int old_m, const Held<Tiles>& held, Use use, bool has_strip) {
    const auto multipliers = [&](int c, T(&a)[2]) {
      const Pair columns = finished()[4 * c + t()];
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) {
        a[e] = has_strip ? strip_.load(8 * s, g(), columns.at[e]) : T{};
        guard_.see_multiplier(a[e]);
      }
    };
    const Pair places = pivots()[t()];
    T v[Tiles][4];
    T of_v[2];
    gather(block(s - 1, old_m), held, v);
    multipliers(s - 1, of_v);
    if constexpr (Parts<T>::count == 1) {
      // This puts v in an operand's order of registers once. Otherwise ptxas copies it for every product.
      SHOAL_UNROLL
      for (int e = 0; e < 4 * Tiles; ++e) v[e / 4][e % 4] += H::unrolled && s <= 2 ? -T{} : T{};
    }
    use(v, of_v);

    const auto pass = [&](int first, auto& y) {
      constexpr int count = sizeof y / sizeof y[0];
      T w[count][2];
      T a[count][2];
      SHOAL_UNROLL
      for (int i = 0; i < count; ++i) {
        const R old = block(first + i, old_m);
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e) w[i][e] = old.load(R::at(places.at[e], g()));
        gather(old, held, y[i]);
        multipliers(first + i, a[i]);
      }
      SHOAL_UNROLL
      for (int i = 0; i < count; ++i) multiply(held.m, y[i], v, w[i]);
      // A block's new place overlaps its old one and those before it.
      barrier();
      SHOAL_UNROLL
      for (int i = 0; i < count; ++i) {
        use(y[i], a[i]);
        scatter(block(first + i, held.m), held, y[i]);
        SHOAL_UNROLL
        for (int e = 0; e < 2; ++e) guard_.see_growth(w[i][e]);
      }
    };
    // Late steps have many short blocks, and take two at once to hide latency.
    constexpr int together = Tiles * sizeof(T) <= 16 && K::n > 40 ? 2 : 1;
    T several[together][Tiles][4];
    T single[1][Tiles][4];
    int c = 0;
    if constexpr (H::unrolled) {
      SHOAL_UNROLL
      for (int turn = 0; turn < steps; ++turn) {
        if (c + together < s) pass(c, several), c += together;
      }
    } else {
      SHOAL_UNROLL_BY(1)
      for (; c + together < s; c += together) pass(c, several);
    }
    if (together > 1 && c + 1 < s) pass(c, single);
    barrier();
    scatter(block(s - 1, held.m), held, v);
    if (K::pivoting && has_strip && thread() < 8) seats()[pivot_].source = narrow(R::place(pivot_));
  }

  // The last update, in which only the positions of B are left.
  SHOAL_DEVICE void finish() {
    constexpr int tiles = tiles_for(H::width);
    barrier();
    unsigned sizes[2 * tiles] = {};
    const auto see = [&](const T(&y)[tiles][4], const T(&)[2]) {
      SHOAL_UNROLL
      for (int e = 0; e < 4 * tiles; ++e) sizes[e / 2] = with_size_of(sizes[e / 2], y[e / 4][e % 4]);
    };
    const Held<tiles> held = hold<tiles>(H::width);
    update(steps, H::width + last_rows, held, see, false);
    SHOAL_UNROLL
    for (int h = 0; h < 2 * tiles; ++h) {
      if (exists(held, h)) guard_.see_solution(sizes[h]);
    }
    SHOAL_UNROLL
    for (int more = 0; more < K::n; more += threads) {
      const int row = thread() + more;
      if (row < K::n) rows_of_unknowns()[unknown_of(row)] = narrow(row);
    }
  }

  // The same for one right-hand side, which would leave the tiles nearly empty. A lane has whole rows.
  SHOAL_DEVICE void finish_in_lanes() {
    constexpr int m = 1 + last_rows;
    barrier();
    T v[8];
    block(steps - 1, m).template load<8>(0, v);
    const auto places = region_in<typename H::Pivots, Pack<unsigned short, 8>>(shared_);
    unsigned size = 0;
    SHOAL_UNROLL
    for (int r = 0; r < x_slots; ++r) {
      const int row = smaller(r * warp_lanes + lane_, K::n - 1);
      const R own = block(row / 8, m);
      x_[r] = -own.load(R::at(0, row % 8));
      SHOAL_UNROLL
      for (int i = 0; i < last_rows; ++i) {
        if (row / 8 == steps - 1) break;
        const T w = own.load(R::at(places.at[i], row % 8));
        guard_.see_growth(w);
        x_[r] = minus_product(x_[r], w, v[i]);
      }
      size = with_size_of(size, x_[r]);
    }
    guard_.see_solution(Warp::max(size));
  }

  SHOAL_DEVICE int unknown_of(int row) const { return Strip::column_at(finished()[row / 2].at[row % 2]); }

  // The strip has been overwritten, so its rows are read again where they lie.
  SHOAL_DEVICE void judge_pivots(int s, int m, int rows, bool scaled) {
    const auto a = formed_matrix<Own>(arguments_);
    const int row = smaller(g(), rows - 1);
    const unsigned place = R::place(Warp::broadcast(pivot_, row));
    RealOf<T> sum = 0;
    SHOAL_UNROLL_BY(1)
    for (int c = 0; c < s; ++c) {
      const Pair columns = finished()[4 * c + t()];
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) {
        sum += magnitude(a.load(8 * s + row, Strip::column_at(columns.at[e]))) *
               magnitude(block(c, m).load(R::at(place, 2 * t() + e)));
      }
    }
    guard_.judge_pivots(posts(), lane_, rows, scaled, sum);
  }

  // The i-th pivot below `left` leaves a hole for the i-th position above it that is no pivot.
  SHOAL_DEVICE void retire(int s, int left, int rows) {
    constexpr unsigned short taken = 0xffff;
    const bool has_pivot = lane_ < rows;
    const bool moves = K::pivoting && s + 1 < steps;
    warp_barrier();
    if (lane_ < 8) {
      finished()[4 * s + lane_ / 2].at[lane_ % 2] = seats()[pivot_].column;
      pivots()[lane_ / 2].at[lane_ % 2] = narrow(R::place(has_pivot ? pivot_ : positions - 8 * s - 1));
      if (moves) seats()[pivot_].source = taken;
    }
    if (!moves) return;
    warp_barrier();
    Seat* const movers = region_in<typename H::Movers, Seat[8]>(shared_);
    const unsigned below = (1U << lane_) - 1;
    const Seat seat = seats()[left + lane_ % 8];
    const bool is_mover = has_pivot && seat.source != taken;
    const bool is_hole = has_pivot && pivot_ < left;
    const int among_movers = count_ones(warp_votes(is_mover) & below);
    const int among_holes = count_ones(warp_votes(is_hole) & below);
    if (is_mover) movers[among_movers] = seat;
    warp_barrier();
    if (is_hole) seats()[pivot_] = movers[among_holes];
  }

  // Whether a half of a tile has a position for some lane, and for this one.
  template <int Tiles>
  SHOAL_DEVICE bool exists(const Held<Tiles>& held, int h) const {
    return h < 2 * Tiles - (H::warps == 1 ? 1 : 2) || 8 * (h * H::warps + warp_) < held.m;
  }
  template <int Tiles>
  SHOAL_DEVICE bool holds(const Held<Tiles>& held, int h) const {
    return h < 2 * Tiles - 2 || (exists(held, h) && position(h) < held.m);
  }

  template <int Tiles>
  SHOAL_DEVICE Held<Tiles> hold(int m) const {
    Held<Tiles> held{m, {}};
    SHOAL_UNROLL
    for (int h = 0; h < 2 * Tiles; ++h) {
      if (exists(held, h)) held.seats[h] = seats()[holds(held, h) ? position(h) : 0];
    }
    return held;
  }

  template <int Tiles>
  SHOAL_DEVICE void gather(R from, const Held<Tiles>& held, T (&to)[Tiles][4]) const {
    SHOAL_UNROLL
    for (int h = 0; h < 2 * Tiles; ++h) {
      T* const pair = to[h / 2] + h % 2 * 2;
      pair[0] = pair[1] = T{};
      if (exists(held, h)) from.template load<2>(R::at(held.seats[h].source, 2 * t()), pair);
    }
  }

  template <int Tiles>
  SHOAL_DEVICE void scatter(R to, const Held<Tiles>& held, const T (&from)[Tiles][4]) const {
    const unsigned own = R::at(R::place(position(0)), 2 * t());
    SHOAL_UNROLL
    for (int h = 0; h < 2 * Tiles; ++h) {
      if (holds(held, h)) to.from(8 * h * H::warps).template store<2>(own, from[h / 2] + h % 2 * 2);
    }
  }

  template <int Tiles>
  static SHOAL_DEVICE void multiply([[maybe_unused]] int m, T (&c)[Tiles][4], const T (&a)[Tiles][4],
                                    const T (&b)[2]) {
    SHOAL_UNROLL
    for (int i = 0; i < Tiles; ++i) {
      if constexpr (H::unrolled && is_double) {
        // Half a tile needs fewer registers and moves.
        if (8 * (2 * i + 1) * H::warps >= m) {
          SHOAL_UNROLL
          for (int e = 0; e < 2; ++e) multiply_add_8x8x4(c[i][0], c[i][1], a[i][e], b[e]);
          continue;
        }
      }
      add_product(c[i], a[i], b[0], b[1]);
    }
  }

  const Arguments& arguments_;
  unsigned char* shared_;
  int warp_;
  int lane_;
  Strip strip_;
  HuardGuard<T> guard_;
  T x_[x_slots];
  int pivot_ = 0;  // in the first warp's lane j, the position of the last panel's pivot j
};

}  // namespace shoal::device
