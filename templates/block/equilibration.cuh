// The scaling of team/equilibration.cuh, by a block. The exponents of R and C stay in shared memory.
#pragma once

#include "base/scaling.cuh"
#include "block/strip.cuh"

namespace shoal::device {

enum class Scales { rows, columns };

template <class K>
SHOAL_DEVICE short* exponents_of(Scales which) {
  return region_in<typename K::Exponents, short[2][K::n]>(shared_memory())[which == Scales::rows ? 0 : 1];
}

template <class K, class View>
SHOAL_DEVICE void find_exponents(const Block<K>& block, const View& a) {
  using Real = RealOf<typename K::Element>;
  short* const rows = exponents_of<K>(Scales::rows);
  for (int i = block.thread; i < K::n; i += K::threads) {
    unsigned size = 0;
    SHOAL_UNROLL_BY(8)
    for (int j = 0; j < K::n; ++j) size = larger(size, size_of(a.load(i, j)));
    rows[i] = static_cast<short>(-exponent_of<Real>(size));
  }
  Block<K>::barrier();
  for (int j = block.thread; j < K::n; j += K::threads) {
    unsigned height = 0;
    SHOAL_UNROLL_BY(8)
    for (int i = 0; i < K::n; ++i) height = larger(height, height_of(a.load(i, j), rows[i]));
    exponents_of<K>(Scales::columns)[j] = static_cast<short>(exponent_to_level<Real>(height));
  }
  Block<K>::barrier();
}

// A view of R A C, after find_exponents.
template <class K, class View>
struct Equilibrated {
  using T = typename K::Element;

  static SHOAL_DEVICE T formed(T entry, int i, int j) {
    return times_power_of_two(entry, exponents_of<K>(Scales::rows)[i] + exponents_of<K>(Scales::columns)[j]);
  }
  SHOAL_DEVICE T load(int i, int j) const { return formed(view.load(i, j), i, j); }

  View view;
};

template <class K, int Most, class View>
SHOAL_DEVICE void fetch_strip(const Block<K>& block, const Strip<K, Most>& strip,
                              const Equilibrated<K, View>& a) {
  fetch_strip(block, strip, a.view);
  await_entries<K>();
  for_each_entry<false>(block, strip, [&](int i, int j, int di, int dj) {
    auto& entry = strip.from(i, j).entry(di, dj);
    entry = a.formed(entry, i + di, j + dj);
  });
}

// Multiplies B by R, or Y by C. Costs nothing without K::equilibrates.
template <class K>
SHOAL_DEVICE void scale_rhs(const Block<K>& block, const Strip<K, K::rhs_width>& rhs,
                            [[maybe_unused]] Scales which) {
  if constexpr (K::equilibrates) {
    for_each_entry<false>(block, rhs, [&](int i, int j, int di, int dj) {
      auto& entry = rhs.from(i, j).entry(di, dj);
      entry = times_power_of_two(entry, exponents_of<K>(which)[i + di]);
    });
    Block<K>::barrier();
  }
}

}  // namespace shoal::device
