// The matrices that elimination takes in, a row at a time. row(i, first, entries) gives the entries of row i
// from column i - kl + first on. The matrix goes on as the identity past its last row.
#pragma once

#include "band/operands.cuh"

namespace shoal::device {

// A periodic matrix is eliminated in the order 0, n - 1, 1, n - 2, ..., in which it is pentadiagonal.
template <class K>
struct Ordering {
  // The caller's number for a row or a column.
  SHOAL_DEVICE int original(int i) const { return !K::periodic ? i : i % 2 == 0 ? i / 2 : n - 1 - i / 2; }
  SHOAL_DEVICE int folded(int i) const { return 2 * i < n ? 2 * i : 2 * (n - i) - 1; }

  int n;
};

// Stored is the view of its rows, of which the first Spare hold none of it.
template <class K, class Stored, int Spare>
class Banded : public Ordering<K> {
  using T = typename K::Element;
  static constexpr int width = K::kl + K::ku + 1;

 public:
  SHOAL_DEVICE Banded(const Arguments& arguments, Index k)
      : Ordering<K>{length_of<K>(arguments)}, a_(arguments, k, Spare + width, this->n) {}
  SHOAL_DEVICE Banded(const Ordering<K>& order, const Stored& stored) : Ordering<K>(order), a_(stored) {}

  template <int Count>
  SHOAL_DEVICE void row(int i, int first, T (&entries)[Count]) const {
    const Stored near = a_.from(-first, i + first);
    SHOAL_UNROLL
    for (int s = 0; s < Count; ++s) {
      const int diagonal = first + s;
      const int j = i - K::kl + diagonal;
      const bool stored =
          diagonal < width && i < this->n && static_cast<unsigned>(j) < static_cast<unsigned>(this->n);
      entries[s] =
          near.load(stored, Spare + width - 1 - s, s - K::kl, from_real<T>(diagonal == K::kl ? 1 : 0));
    }
  }

 private:
  Stored a_;
};

template <class K>
class Tridiagonal : public Ordering<K> {
  using T = typename K::Element;

 public:
  SHOAL_DEVICE Tridiagonal(const Arguments& arguments, Index k)
      : Ordering<K>{length_of<K>(arguments)},
        dl_(arguments, k, neighbours()),
        d_(arguments, k, this->n),
        du_(arguments, k, neighbours()) {}

  // Of the caller's row i.
  SHOAL_DEVICE T lower(int i) const { return dl_.load(i < this->n && (K::periodic || i > 0), before(i)); }
  SHOAL_DEVICE T middle(int i) const { return d_.load(i < this->n, i, 0, one<T>()); }
  SHOAL_DEVICE T upper(int i) const { return du_.load(i < neighbours(), i); }

  template <int Count>
  SHOAL_DEVICE void row(int i, int /*first*/, T (&entries)[Count]) const {
    static_assert(Count == (K::periodic ? 5 : 3), "one thread holds the whole row");
    if constexpr (K::periodic) {
      const int own = i < this->n ? this->original(i) : i;
      const T left = lower(own);
      const T right = upper(own);
      entries[2] = middle(own);
      const int left_at = this->folded(before(own)) - i + 2;
      const int right_at = this->folded(own + 1 < this->n ? own + 1 : 0) - i + 2;
      // Below order 3, entries fall on each other.
      SHOAL_UNROLL
      for (int s = 0; s < Count; ++s) {
        const T sum = pick(s == left_at, left, T{}) + pick(s == right_at, right, T{});
        entries[s] = s == 2 ? entries[s] + sum : sum;
      }
    } else {
      entries[0] = lower(i);
      entries[1] = middle(i);
      entries[2] = upper(i);
    }
  }

 private:
  SHOAL_DEVICE int neighbours() const { return K::periodic ? this->n : this->n - 1; }
  SHOAL_DEVICE int before(int i) const { return K::periodic && i == 0 ? this->n - 1 : i - 1; }

  View<K, typename K::Dl> dl_;
  View<K, typename K::D> d_;
  View<K, typename K::Du> du_;
};

}  // namespace shoal::device
