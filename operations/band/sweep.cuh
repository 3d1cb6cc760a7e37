// Solves a band system by a thread or some lanes: elimination on the way down, and substitution on the way
// up.
//
// Both go in runs of W::run steps, whose rows are all loaded first. The rows of U wait in scratch memory,
// apart from the last run's. For a narrow band it moves less to keep only the window from the start of each
// run, and to eliminate that run again on the way up. Nothing is written to x until every pivot has been
// seen.
#pragma once

#include "band/matrices.cuh"
#include "band/scratch.cuh"
#include "band/window.cuh"

namespace shoal::device {

// Holders is the number of threads whose entries alternate in the scratch memory.
template <class K, int Holders>
class Sweep {
  using T = typename K::Element;
  using W = typename K::Window;
  using Lanes = Team<W::lanes>;

 public:
  // For the right-hand sides from `first` on. `scratch` is this thread's first entry.
  SHOAL_DEVICE Sweep(const Arguments& arguments, const Assignment<K>& system, int first, T* scratch)
      : matrix_(arguments, system.k),
        sides_(arguments, system.k, matrix_.n),
        first_(first),
        scratch_(scratch),
        wanted_(system.wanted) {}

  // Returns info.
  SHOAL_DEVICE int solve() {
    const int last = (matrix_.n + K::kl - 1) / W::run;
    SHOAL_UNROLL_BY(1)
    for (int run = 0; run < (W::repeats ? last : last + 1); ++run) {
      if constexpr (W::repeats) keep<true>(run);
      eliminate(run);
      if (!W::repeats && run < last) keep<true>(run);
    }
    int info = 0;
    SHOAL_UNROLL_BY(1)
    for (int run = last; run >= 0; --run) {
      if (run < last) keep<false>(run);
      if constexpr (W::repeats) {
        eliminate(run);
      } else {
        start_loads();
      }
      if (run == last) info = info_of(window_, matrix_);
      substitute(run, info);
    }
    return info;
  }

 private:
  SHOAL_DEVICE bool has_column(int c) const { return c == 0 || first_ + c < sides_.columns; }

  SHOAL_DEVICE void eliminate(int run) {
    SHOAL_UNROLL
    for (int r = 0; r < W::run; ++r) {
      const int i = run * W::run + r;
      matrix_.row(i, Lanes::lane() * W::slots, rows_[r].a);
      SHOAL_UNROLL
      for (int c = 0; c < W::width; ++c)
        rows_[r].b[c] = sides_.b.load(i < matrix_.n && has_column(c), matrix_.original(i), first_ + c);
    }
    start_loads();
    SHOAL_UNROLL
    for (int r = 0; r < W::run; ++r) window_.take(rows_[r], run * W::run + r);
  }

  // Saves what the way up needs of a run, or brings it back.
  template <bool Saves>
  SHOAL_DEVICE void keep(int run) {
    constexpr int entries = W::repeats ? K::kl * (W::slots - 1 + W::width) : W::run * (W::slots + W::width);
    T* place = scratch_ + static_cast<Index>(run) * entries * Holders;
    const auto move = [&place](T& entry) {
      (Saves ? *place : entry) = Saves ? entry : *place;
      place += Holders;
    };
    if constexpr (W::repeats) {
      window_.for_each_entry(move);
    } else {
      SHOAL_UNROLL
      for (BandRow<K>& row : rows_) {
        SHOAL_UNROLL
        for (T& entry : row.a) move(entry);
        SHOAL_UNROLL
        for (T& entry : row.b) move(entry);
      }
    }
  }

  // Step i finds unknown i - kl and stores unknown i, so a b that is also x outlasts its second reading.
  SHOAL_DEVICE void substitute(int run, int info) {
    const bool stores = wanted_ && sides_.writes(info) && Lanes::lane() == K::kl / W::slots;
    SHOAL_UNROLL
    for (int r = W::run - 1; r >= 0; --r) {
      const int i = run * W::run + r;
      const Pivot<T> pivot(rows_[r].a[0]);
      SHOAL_UNROLL
      for (int c = 0; c < W::width; ++c) {
        advance(x_[c], rows_[r], rows_[r].b[c], pivot);
        sides_.x.store(stores && i < matrix_.n && has_column(c), matrix_.original(i), first_ + c,
                       Sides<K>::shown(x_[c][K::kl % W::slots], info));
      }
    }
  }

  // The unknowns lie as the window's columns do, and move to the right.
  static SHOAL_DEVICE void advance(T (&x)[W::slots], const BandRow<K>& u, T side, const Pivot<T>& pivot) {
    const bool leads = Lanes::lane() == 0;
    const T entering = Lanes::broadcast(x[W::slots - 1], Lanes::lane() + W::lanes - 1);
    T sum = side;
    if constexpr (W::lanes > 1) sum = pick(leads, side, -(u.a[0] * entering));
    SHOAL_UNROLL
    for (int s = W::slots - 1; s > 0; --s) {
      x[s] = x[s - 1];
      sum = minus_product(sum, u.a[s], x[s]);
    }
    x[0] = pivot.quotient(Lanes::sum(sum));
    if constexpr (W::lanes > 1) x[0] = pick(leads, x[0], entering);
  }

  typename K::Matrix matrix_;
  Sides<K> sides_;
  int first_;
  T* scratch_;
  bool wanted_;
  Window<K> window_;
  BandRow<K> rows_[W::run];
  T x_[W::width][W::slots] = {};
};

// Gives `pass` the first of each W::width right-hand sides. Blocks may share out a count that is not compiled
// in.
template <class K, class Pass>
SHOAL_DEVICE void for_each_pass(const Arguments& arguments, Pass pass) {
  constexpr unsigned width = K::Window::width;
  const auto end = static_cast<unsigned>(nrhs_of<K>(arguments));
  const unsigned step = K::nrhs > 0 ? width : slice_count() * width;
  SHOAL_UNROLL_BY(1)
  for (unsigned first = K::nrhs > 0 ? 0 : slice_index() * width; first < end; first += step)
    pass(static_cast<int>(first));
}

template <class K, int Holders>
SHOAL_DEVICE void sweep_system(const Arguments& arguments, const Assignment<K>& system,
                               typename K::Element* scratch) {
  for_each_pass<K>(arguments, [&](int first) {
    const int info = Sweep<K, Holders>(arguments, system, first, scratch).solve();
    if (first == 0 && system.wanted && Team<K::Window::lanes>::leads()) report(arguments, system.k, info);
  });
}

template <class K>
SHOAL_DEVICE void band_sweep(const Arguments& arguments) {
  using Lanes = Team<K::Window::lanes>;
  const Block<K> block;
  const Scratch<K> scratch(block, arguments);
  const auto system = Assignment<K>::in_block(arguments, Lanes::index());
  if (Lanes::must_detour(system.wanted))
    sweep_system<K, K::threads>(arguments, system, scratch.data() + thread_index());
}

}  // namespace shoal::device
