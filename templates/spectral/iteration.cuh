// Makes the bands of a group diagonal, and logs the rotations.
//
// A sweep is one chain of scalar steps, so a warp works on many bands at once. K::copies lanes repeat each
// band's arithmetic, so that together they can store a chunk in whole sectors.
//
// A sweep runs from the last row up to the chunk of the first unfinished one. In the log, its first turn
// holds the number of its chunks, and then come the rotations of the columns i and i + 1, with i descending.
#pragma once

#include "spectral/group.cuh"

namespace shoal::device {

// Sweep is made from d, e and the first unfinished row. step(d, e, next_d, next_e, turns) takes row i, and
// gives row i + 1 and a rotation for each side. finish(d, e) gives the row of the last step.
template <class K, class Sweep>
class Iteration {
  using Real = RealOf<typename K::Element>;
  static constexpr int n = K::n;
  static constexpr int top = Group<K>::chunks - 1;
  static constexpr int share = chunk_turns / K::copies;
  // So many neighbouring turns go in one store.
  static constexpr int run = sizeof(Real) == 4 && share > 1 ? 2 : 1;

  struct alignas(run * sizeof(Rotation<Real>)) Run {
    Rotation<Real> turns[run];
  };
  struct Rows {
    Real d[chunk_turns];
    Real e[chunk_turns];
  };

 public:
  SHOAL_DEVICE explicit Iteration(const Group<K>& group)
      : group_(group),
        live_(group.thread() < group.count * K::copies),
        own_(smaller(group.thread() / K::copies, group.count - 1)),
        copy_(group.thread() % K::copies),
        d_(group.d(own_)),
        e_(group.e(own_)) {}

  // Returns whether the thread's band is waiting for its log to be emptied.
  SHOAL_DEVICE bool run_until_full() {
    if (!warp_any(live_)) return false;
    Progress& progress = group_.progress(own_);
    int first = live_ && progress.iterates ? 0 : n - 1;
    int sweeps = progress.sweeps;
    SHOAL_UNROLL_BY(1)
    for (;;) {
      while (first < n - 1 && Level<Real>::is_negligible(e_[first])) ++first;
      const bool goes_on =
          first < n - 1 && sweeps < most_sweeps * n && (K::sides == 0 || logged_ + top < K::log_chunks);
      const int chunks = goes_on ? top + 1 - first / chunk_turns : 0;
      const auto most = static_cast<int>(Warp::max(chunks));
      if (most == 0) break;
      if constexpr (n > 1) sweep(smaller(first, n - 2), chunks, most);
      sweeps += goes_on ? 1 : 0;
    }
    warp_barrier();
    const bool gives_up = first < n - 1 && sweeps == most_sweeps * n;
    if (live_ && copy_ == 0) {
      progress.sweeps = sweeps;
      progress.logged = logged_;
      progress.info = gives_up ? first + 1 : 0;
    }
    return first < n - 1 && !gives_up;
  }

 private:
  SHOAL_DEVICE void sweep(int first, int chunks, int most) {
    Sweep chain(d_, e_, first);
    Rows coming = load<true>(top);
    const auto pass = [&](int number, auto is_top) {
      const Rows rows = coming;
      if constexpr (top > 0) coming = load<false>(larger(number - 1, 0));
      warp_barrier();
      if (number + chunks > top) step_through<is_top>(chain, rows, number * chunk_turns, chunks);
    };
    pass(top, Constant<true>{});
    SHOAL_UNROLL_BY(1)
    for (int number = top - 1; number + most > top; --number) pass(number, Constant<false>{});
    const int last = (top + 1 - chunks) * chunk_turns;
    warp_barrier();
    if (chunks > 0 && copy_ == 0) chain.finish(d_[last], e_[last]);
    warp_barrier();
  }

  template <bool Value>
  struct Constant {
    SHOAL_CONSTEXPR operator bool() const { return Value; }
  };

  template <bool Top>
  static SHOAL_CONSTEXPR int steps() {
    return Top ? n - 1 - top * chunk_turns : chunk_turns;
  }

  template <bool Top>
  SHOAL_DEVICE Rows load(int number) const {
    Rows rows{};
    SHOAL_UNROLL
    for (int i = 0; i < steps<Top>(); ++i) {
      rows.d[i] = d_[number * chunk_turns + i];
      rows.e[i] = e_[number * chunk_turns + i];
    }
    return rows;
  }

  template <bool Top>
  SHOAL_DEVICE void step_through(Sweep& chain, const Rows& rows, int start, int chunks) {
    Run kept[2][share / run] = {};
    SHOAL_UNROLL
    for (int turn = 0; turn < chunk_turns; ++turn) {
      const int i = chunk_turns - 1 - turn;
      const Rotation<Real> count{Format<Real>::from(chunks), 0};
      Rotation<Real> turns[2] = {count, count};
      if (i < steps<Top>()) {
        Real next_d;
        Real next_e;
        chain.step(rows.d[i], Level<Real>::is_negligible(rows.e[i]) ? 0 : rows.e[i], next_d, next_e, turns);
        if (copy_ == 0) {
          d_[start + i + 1] = next_d;
          e_[start + i + 1] = next_e;
        }
      }
      SHOAL_UNROLL
      for (int side = 0; side < K::sides; ++side) {
        if (turn / run % K::copies <= copy_)
          kept[side][turn / (run * K::copies)].turns[turn % run] = turns[side];
      }
    }
    SHOAL_UNROLL
    for (int side = 0; side < K::sides; ++side) {
      Run* const to = reinterpret_cast<Run*>(group_.log(own_, side) + logged_) + copy_;
      SHOAL_UNROLL
      for (int k = 0; k < share / run; ++k) to[k * K::copies] = kept[side][k];
    }
    ++logged_;
  }

  const Group<K>& group_;
  bool live_;
  int own_;
  int copy_;
  Real* d_;
  Real* e_;
  int logged_ = 0;
};

}  // namespace shoal::device
