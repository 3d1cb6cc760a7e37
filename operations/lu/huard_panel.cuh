// Gauss-Jordan elimination of eight rows, with column pivoting, by one warp. It turns the records of a strip
// into those of -V, where the rows become [I V]. Each pivot's record, as it was at its step, stays in
// `posts`.
#pragma once

#include "base/chained_products.cuh"
#include "base/division.cuh"
#include "lu/records.cuh"

namespace shoal::device {

template <class K>
class HuardPanel {
  using T = typename K::Element;
  using H = typename K::Huard;
  using R = Records<T>;
  using P = Posts<T>;
  static constexpr unsigned position_bits = K::n + H::width <= 256 ? 255 : 511;
  // Unrolled steps note their pivots in bytes, which needs no predicate for each lane.
  static constexpr bool packs = K::n <= 24;
  static constexpr int last_rows = (K::n - 1) % 8 + 1;

 public:
  // The strip has m positions.
  SHOAL_DEVICE HuardPanel(P posts, int lane, int m) : posts_(posts), lane_(lane), m_(m) {}

  // For lane j, the position of pivot j.
  SHOAL_DEVICE int pivot() const {
    if constexpr (packs)
      return static_cast<int>((lane_ < 4 ? packed_[0] : packed_[1]) >> lane_ % 4 * 8 & 255);
    return static_cast<int>(pivot_ & position_bits);
  }

  // A lane has Slots whole records, and the pivot's goes to the others through its post.
  template <int Slots>
  SHOAL_DEVICE void factor_in_lanes(R block) {
    T a[Slots][8];
    unsigned masks[Slots];
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      const bool inside = r + 1 < Slots || r * warp_lanes + lane_ < m_;
      masks[r] = inside ? mask_of(r * warp_lanes + lane_) : 0;
      SHOAL_UNROLL
      for (T& entry : a[r]) entry = unset<T>();
      if (inside) block.from(r * warp_lanes).template load<8>(R::place(lane_), a[r]);
    }
    SHOAL_UNROLL
    for (int j = 0; j < 8; ++j) {
      if (j == last_rows && (Slots - 1) * warp_lanes < H::width + last_rows && is_last()) break;
      unsigned keys[Slots];
      unsigned best = 0;
      SHOAL_UNROLL
      for (int r = 0; r < Slots; ++r) {
        keys[r] = K::pivoting ? key_of(a[r][j], masks[r]) : r * warp_lanes + lane_;
        best = larger(best, keys[r]);
      }
      best = choose(j, best);
      SHOAL_UNROLL
      for (int r = 0; r < Slots; ++r) {
        if (keys[r] != best) continue;
        masks[r] = 0;
        posts_.template store<8>(P::place(j), a[r], j);
      }
      warp_barrier();
      T post[8];
      posts_.template load<8>(P::place(j), post, j);
      const T scale = -reciprocal_of(post[j]);
      SHOAL_UNROLL
      for (int r = 0; r < Slots; ++r) a[r][j] = a[r][j] * scale;
      SHOAL_UNROLL
      for (int turn = 1; turn < 8; ++turn) {
        const int i = (j + turn) % 8;
        SHOAL_UNROLL
        for (int r = 0; r < Slots; ++r) a[r][i] = plus_product(a[r][i], post[i], a[r][j]);
      }
    }
    SHOAL_UNROLL
    for (int r = 0; r < Slots; ++r) {
      if (r + 1 < Slots || r * warp_lanes + lane_ < m_)
        block.from(r * warp_lanes).template store<8>(R::place(lane_), a[r]);
    }
  }

  // The strip stays in its accumulators, and the tensor cores spread row j in a product that has one term.
  // That takes a quarter of the traffic in shared memory, but more instructions. Rows are scaled at the end,
  // so a post has them unscaled.
  template <int Tiles>
  SHOAL_DEVICE void factor_in_tiles(double (&a)[Tiles][4]) {
    const int g = lane_ / 4;
    const int t = lane_ % 4;
    unsigned masks[2 * Tiles];
    SHOAL_UNROLL
    for (int h = 0; h < 2 * Tiles; ++h)
      masks[h] = h < 2 * Tiles - 2 || 8 * h + g < m_ ? mask_of(8 * h + g) : 0;
    double scales[2] = {};
    const int rows = (Tiles - 1) * 16 < H::width + last_rows && is_last() ? last_rows : 8;
    const auto two_steps = [&](int q) {
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) {
        const int j = 2 * q + e;
        if (e == 1 && last_rows % 2 == 1 && j == rows) break;
        unsigned best = 0;
        SHOAL_UNROLL
        for (int h = 0; h < 2 * Tiles; ++h) best = larger(best, key_of(a[h / 2][h % 2 * 2 + e], masks[h]));
        best = choose(j, t == q ? best : 0);
        SHOAL_UNROLL
        for (int h = 0; h < 2 * Tiles; ++h) {
          if ((H::unrolled && 8 * h >= m_) || ((best ^ g) & position_bits) != 8U * h) continue;
          masks[h] = 0;
          posts_.template store<2>(P::at(P::place(j), 2 * t), a[h / 2] + h % 2 * 2);
        }
        warp_barrier();
        const double scale = near_reciprocal(posts_.load(P::at(P::place(j), j)));
        const double factor = (t == q && g != j ? posts_.load(P::at(P::place(j), g)) : 0) * -scale;
        if (t == q) scales[e] = scale;
        SHOAL_UNROLL
        for (int i = 0; i < Tiles; ++i) {
          if (H::unrolled && 16 * i + 8 >= m_) {
            multiply_add_8x8x4(a[i][0], a[i][1], a[i][e], factor);
          } else {
            multiply_add_16x8x4(a[i], a[i][e], a[i][2 + e], factor);
          }
        }
      }
    };
    if constexpr (packs) {
      SHOAL_UNROLL
      for (int q = 0; q < 4; ++q) {
        if (2 * q < rows) two_steps(q);
      }
    } else {
      SHOAL_UNROLL_BY(1)
      for (int q = 0; 2 * q < rows; ++q) two_steps(q);
    }
    SHOAL_UNROLL
    for (int e = 0; e < 4 * Tiles; ++e) a[e / 4][e % 4] *= -scales[e % 2];
  }

 private:
  static SHOAL_DEVICE T reciprocal_of(T pivot) {
    if constexpr (sizeof(T) == 8 && Parts<T>::count == 1) return near_reciprocal(pivot);
    return reciprocal_in_range(pivot);
  }

  SHOAL_DEVICE bool is_last() const { return m_ == H::width + last_rows; }

  // A key has a bit for a column that may still be the pivot, 11 digits or more of its entry, and its
  // position.
  static SHOAL_DEVICE unsigned mask_of(int position) {
    return position < H::width ? 0 : ~position_bits | position;
  }
  static SHOAL_DEVICE unsigned key_of(T entry, unsigned mask) {
    if constexpr (Parts<T>::count == 1) {
      return (high_word(entry) | sign_bit | position_bits) & mask;
    } else {
      return (high_word(magnitude(entry)) | sign_bit | position_bits) & mask;
    }
  }

  SHOAL_DEVICE unsigned choose(int j, unsigned key) {
    const unsigned best = K::pivoting ? group_max<warp_lanes>(key) : m_ - 1 - j;
    if constexpr (packs) {
      packed_[j / 4] |= (best & 255) << j % 4 * 8;
    } else if (lane_ == j) {
      pivot_ = best;
    }
    return best;
  }

  P posts_;
  int lane_;
  int m_;
  unsigned pivot_ = 0;
  unsigned packed_[2] = {};
};

}  // namespace shoal::device
