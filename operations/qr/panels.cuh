// Householder QR by a block, K::panel columns at a time.
//
// A warp holds that many columns in its registers, with lane l on the rows l, l + 32, ..., while a panel's
// reflectors pass by. The first warp takes the next panel, and goes on to factor it. The others meanwhile
// share the rest of the matrix. So a panel takes one barrier.
#pragma once

#include "block/strip.cuh"
#include "qr/product.cuh"
#include "team/reflector.cuh"

namespace shoal::device {

template <class K>
struct WarpColumn {
  using T = typename K::Element;
  using Held = Rows<K::m, Warp>;
  using Step = Reflector<Held, T>;

  SHOAL_DEVICE explicit WarpColumn(T* column) : top(column) {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) values[r] = Held::holds(r) ? top[Held::number(r)] : T{};
  }

  SHOAL_DEVICE void store() const {
    SHOAL_UNROLL
    for (int r = 0; r < Held::slots; ++r) {
      if (Held::holds(r)) top[Held::number(r)] = values[r];
    }
  }

  T* top;
  Column<T, Held::slots> values;
};

// Whether a few last columns, such as the right-hand sides, make a narrow panel of their own.
template <class K, int Most>
constexpr bool has_narrow_panel = Most % K::panel > 0 && Most % K::panel <= K::panel / 2;
// Whether a panel of the full width may pass the strip's end.
template <class K, int Most>
constexpr bool has_ragged_panel =
    Most % K::panel > 0 && !(has_narrow_panel<K, Most> && Most - Most % K::panel >= reflector_count<K>);

// Width columns of a strip from `first` on. Its last column stands in for any past its end.
template <class K, int Most, int Width = K::panel>
class WarpPanel {
  using T = typename K::Element;
  using Held = typename WarpColumn<K>::Held;
  using Step = typename WarpColumn<K>::Step;

 public:
  SHOAL_DEVICE WarpPanel(const Strip<K, Most>& strip, int first) : strip_(strip), first_(first) {
    SHOAL_UNROLL
    for (int j = 0; j < Width; ++j)
      columns_[j] = WarpColumn<K>(strip.column(exists(j) ? first + j : Most - 1)).values;
  }

  // By the reflectors of the panel at k.
  SHOAL_DEVICE void reflect(int k, const T* taus) {
    const int end = smaller(k + K::panel, reflector_count<K>);
    SHOAL_UNROLL_BY(1)
    for (; k < end; ++k)
      Step(WarpColumn<K>(strip_.column(k)).values, within_steps(k), taus[k]).template apply_from<0>(columns_);
  }

  template <int J = 0>
  SHOAL_DEVICE void factor(T* taus) {
    const int k = first_ + J;
    if (k >= reflector_count<K>) return;
    T own = columns_[J][0];
    SHOAL_UNROLL
    for (int r = 1; r * warp_lanes < reflector_count<K>; ++r)
      own = pick(r == k / warp_lanes, columns_[J][r], own);
    const T tau = Step::annihilate_in_warp(columns_[J], within_steps(k), Warp::broadcast(own, k));
    if (Warp::lane() == 0) taus[k] = tau;
    Step(columns_[J], within_steps(k), tau).template apply_from<J + 1>(columns_);
    if constexpr (J + 1 < K::panel) factor<J + 1>(taus);
  }

  SHOAL_DEVICE void store() const {
    SHOAL_UNROLL
    for (int j = 0; j < Width; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < Held::slots; ++r) {
        if (exists(j) && Held::holds(r)) strip_.store(Held::number(r), first_ + j, columns_[j][r]);
      }
    }
  }

 private:
  SHOAL_DEVICE bool exists(int j) const {
    return Width < K::panel || !has_ragged_panel<K, Most> || first_ + j < Most;
  }

  // The same k. It tells the compiler which slots lie wholly under any diagonal, so that they need no test.
  static SHOAL_DEVICE int within_steps(int k) {
    return static_cast<int>(smaller<unsigned>(k, reflector_count<K> - 1));
  }

  const Strip<K, Most>& strip_;
  int first_;
  Column<T, Held::slots> columns_[Width];
};

// Any columns past A's own only meet the reflectors.
template <class K, int Most>
SHOAL_DEVICE void factor_qr(const Block<K>& block, const Strip<K, Most>& a, typename K::Element* taus) {
  constexpr int warps = Block<K>::warps;
  const int stride = K::panel * (warps == 1 ? 1 : block.warp == 0 ? Most : warps - 1);
  SHOAL_UNROLL_BY(1)
  for (int k = 0; k < reflector_count<K> + K::panel; k += K::panel) {
    SHOAL_UNROLL_BY(1)
    for (int first = k + block.warp * K::panel; first < (k == 0 ? 1 : Most); first += stride) {
      if constexpr (has_narrow_panel<K, Most>) {
        constexpr int rest = Most % K::panel;
        if (first == Most - rest && (first > k || first >= reflector_count<K>)) {
          WarpPanel<K, Most, rest> last(a, first);
          last.reflect(k - K::panel, taus);
          last.store();
          continue;
        }
      }
      WarpPanel<K, Most> panel(a, first);
      if (k > 0) panel.reflect(k - K::panel, taus);
      if (first == k) panel.factor(taus);
      panel.store();
    }
    Block<K>::barrier();
  }
}

}  // namespace shoal::device
