// The part of a band matrix that elimination is working on: kl + 1 rows of kl + ku + 1 columns.
//
// Step i takes in row i and eliminates column i - kl. The window starts as rows of the identity, so the first
// kl steps only fill it. Lane l of the team holds the columns from l W::slots on, and every lane holds the
// same W::width right-hand sides. After each step the columns move one place to the left.
#pragma once

#include "band/step.cuh"
#include "base/negligible.cuh"
#include "base/team.cuh"

namespace shoal::device {

// A lane's part of a row: its slots, and then the right-hand sides.
template <class K>
struct BandRow {
  typename K::Element a[K::Window::slots];
  typename K::Element b[K::Window::width > 0 ? K::Window::width : 1];
};

template <class K>
class Window {
  using T = typename K::Element;
  using W = typename K::Window;
  using Lanes = Team<W::lanes>;
  static constexpr int height = K::kl + 1;

 public:
  SHOAL_DEVICE Window() {
    SHOAL_UNROLL
    for (int s = 0; s < W::slots; ++s) {
      SHOAL_UNROLL
      for (int r = 0; r < K::kl; ++r) a_[s][r] = from_real<T>(Lanes::lane() * W::slots + s == r ? 1 : 0);
    }
  }

  // Replaces the row that comes in with the row of U that goes out.
  SHOAL_DEVICE Step<T, height> take(BandRow<K>& row, int i) {
    SHOAL_UNROLL
    for (int s = 0; s < W::slots; ++s) a_[s][K::kl] = row.a[s];
    T column[height];
    SHOAL_UNROLL
    for (int r = 0; r < height; ++r) column[r] = Lanes::broadcast(a_[0][r], 0);
    const Step<T, height> step(column, 0);
    const bool fails = is_zero(step.pivot) || (only_noise_ && is_zero(column[K::kl]));
    failed_ = failed_ == 0 && fails ? i - K::kl + 1 : failed_;

    SHOAL_UNROLL
    for (int s = 0; s < W::slots; ++s) {
      step.apply(a_[s]);
      row.a[s] = a_[s][0];
    }
    SHOAL_UNROLL
    for (int c = 0; c < W::width; ++c) {
      b_[c][K::kl] = row.b[c];
      step.apply(b_[c]);
      row.b[c] = b_[c][0];
      SHOAL_UNROLL
      for (int r = 0; r < K::kl; ++r) b_[c][r] = b_[c][r + 1];
    }
    if constexpr (K::kl > 0) {
      look_for_noise(step);
      slide();
    }
    return step;
  }

  // The first column, counted from 1, whose pivot was zero or only rounding error.
  SHOAL_DEVICE int failed_column() const { return Lanes::broadcast(failed_, 0); }

  // Of one thread's window, between two steps.
  template <class Visit>
  SHOAL_DEVICE void for_each_entry(Visit visit) {
    static_assert(W::lanes == 1, "the last slot is known to be empty");
    SHOAL_UNROLL
    for (int r = 0; r < K::kl; ++r) {
      SHOAL_UNROLL
      for (int s = 0; s < W::slots - 1; ++s) visit(a_[s][r]);
      a_[W::slots - 1][r] = {};
      SHOAL_UNROLL
      for (int c = 0; c < W::width; ++c) visit(b_[c][r]);
    }
  }

 private:
  // The test of base/negligible.cuh for the next column, with the last term of its sum.
  SHOAL_DEVICE void look_for_noise(const Step<T, height>& step) {
    only_noise_ = true;
    SHOAL_UNROLL
    for (int r = 1; r < height; ++r) {
      const RealOf<T> error = magnitude(step.multipliers[r] * a_[1][0]) * rounding_allowance<RealOf<T>>();
      only_noise_ &= is_zero(a_[1][r]) || magnitude(a_[1][r]) < error;
    }
  }

  SHOAL_DEVICE void slide() {
    SHOAL_UNROLL
    for (int r = 0; r < K::kl; ++r) {
      T next{};
      if constexpr (W::lanes > 1)
        next = pick(Lanes::lane() + 1 < W::lanes, Lanes::broadcast(a_[0][r + 1], Lanes::lane() + 1), next);
      SHOAL_UNROLL
      for (int s = 0; s < W::slots - 1; ++s) a_[s][r] = a_[s + 1][r + 1];
      a_[W::slots - 1][r] = next;
    }
  }

  T a_[W::slots][height] = {};
  T b_[W::width > 0 ? W::width : 1][height] = {};
  // These two count only in the first lane.
  bool only_noise_ = false;
  int failed_ = 0;
};

// LAPACK's info, in the caller's numbering.
template <class K, class Matrix>
SHOAL_DEVICE int info_of(const Window<K>& window, const Matrix& matrix) {
  const int column = window.failed_column();
  return column == 0 ? 0 : matrix.original(column - 1) + 1;
}

}  // namespace shoal::device
