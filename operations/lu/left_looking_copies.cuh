// How lu/left_looking.cuh reads A and writes its factors.
//
// A warp that has a block to itself does both directly. Interleaved systems would then waste most of each
// sector, so the warps of a block copy a strip of all their systems together, each to or from its Stage.
#pragma once

#include "block/places.cuh"
#include "block/rhs.cuh"

namespace shoal::device {

// Rows keep their numbers, though those above a strip's own diagonal block may not be there.
template <class T>
struct StripColumns {
  SHOAL_DEVICE T& entry(int i, int j) const { return data[j * ld + i]; }
  SHOAL_DEVICE StripColumns from_row(int i) const { return {data + i, ld}; }

  T* data;
  int ld;
};

// Of the factors in a warp's shared memory, from the panel at k to the end of its strip.
template <class K>
SHOAL_DEVICE StripColumns<typename K::Element> columns_from(unsigned char* shared, int k) {
  const int first = k & ~15;
  const int ld = K::pitch - first;
  return {
      reinterpret_cast<typename K::Element*>(shared) + first * (K::pitch + 7 - first / 2) + (k - first) * ld,
      ld};
}

// Stores the rows from `top` up to `end` of the strip at k. `lane` is one of 32.
template <class K, class Kept>
SHOAL_DEVICE void store_rows(const StripColumns<typename K::Element>& strip, const Kept& kept, int lane,
                             int k, int top, int end) {
  constexpr int last_strip = (K::n - 1) / 16 * 16;
  if constexpr (Kept::by_rows) {
    const int j = lane % 16;
    if (k + j >= K::n) return;
    in_groups<8, 2>(top + lane / 16, end,
                    [&](int i, int di) { kept.from(i, k + j).store(di, 0, strip.entry(i + di, j)); });
  } else {
    SHOAL_UNROLL_BY(1)
    for (int i = top + lane; i < end; i += warp_lanes) {
      SHOAL_UNROLL
      for (int j = 0; j < 16; ++j) {
        if (j < K::n - last_strip || k < last_strip) kept.from(i, k).store(0, j, strip.entry(i, j));
      }
    }
  }
}

template <class K>
class OwnCopies {
  using T = typename K::Element;

 public:
  SHOAL_DEVICE OwnCopies(const Arguments& arguments, unsigned char* shared)
      : arguments_(arguments), shared_(shared) {}

  // Into the L2 cache, in runs of eight entries.
  SHOAL_DEVICE void expect([[maybe_unused]] int k) const {
    if constexpr (K::form != Form::assembled && K::A::layout != Layout::interleaved) {
      if (k == 0) return;
      const auto a = stored_matrix<K>(arguments_);
      const int order = own_order<K>(arguments_);
      SHOAL_UNROLL
      for (int more = 0; more < (K::n + 7) / 8 * 16; more += warp_lanes) {
        const int run = Warp::lane() + more;
        const int i = a.by_rows ? run / 2 : run / 16 * 8;
        const int j = k + (a.by_rows ? run % 2 * 8 : run % 16);
        if (i < order && j < order) prefetch_entry(a.from(i, j).address());
      }
    }
  }

  SHOAL_DEVICE void await() const {}
  SHOAL_DEVICE T load(int i, int j) const { return own_matrix<K>(arguments_).load(i, j); }

  // An entry (i + di, j + dj) of U.
  SHOAL_DEVICE void store(int i, int j, int di, int dj, T value) const {
    own_factors<K>(arguments_).from(i, j).store(di, dj, value);
  }
  SHOAL_DEVICE void send_upper(int /*k*/) const {}

  SHOAL_DEVICE void send_lower() const {
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < K::n; k += 16)
      store_rows<K>(columns_from<K>(shared_, k), own_factors<K>(arguments_), Warp::lane(), k, k, K::n);
    Warp::barrier();
  }

 private:
  const Arguments& arguments_;
  unsigned char* shared_;
};

template <class K>
class JointCopies {
  using T = typename K::Element;
  using Own = AtPlace<K, place_of_team<K>>;
  using Copier = AtPlace<K, place_of_copier<K>>;

 public:
  SHOAL_DEVICE JointCopies(const Arguments& arguments, unsigned char* shared)
      : arguments_(arguments),
        shared_(shared),
        copied_(shared + (place_of_copier<K>() - place_of_team<K>()) * K::team_bytes) {}

  SHOAL_DEVICE void expect(int k) const {
    const auto a = stored_matrix<Copier>(arguments_);
    SHOAL_UNROLL_BY(1)
    for (int i = lane(); i < K::n; i += warp_lanes) {
      SHOAL_UNROLL
      for (int j = 0; j < 16; ++j) {
        if (K::n % 16 == 0 || k + j < K::n) a.from(i, k).fetch(stage(copied_).entry(i, j), 0, j);
      }
    }
  }

  SHOAL_DEVICE void await() const {
    await_copies();
    block_barrier();
  }

  SHOAL_DEVICE T load(int i, int j) const {
    const T entry = stage(shared_).entry(i, j % 16);
    if constexpr (K::form == Form::shifted) {
      return formed_matrix<Own>(arguments_).formed(entry, i, j);
    } else {
      return entry;
    }
  }

  SHOAL_DEVICE void store(int i, int j, int di, int dj, T value) const {
    stage(shared_).entry(i + di, j % 16 + dj) = value;
  }

  // A thread's next copies overwrite only what it has read here itself.
  SHOAL_DEVICE void send_upper(int k) const {
    block_barrier();
    if (is_wanted()) store_rows<K>(stage(copied_), own_factors<Copier>(arguments_), lane(), k, 0, k);
  }

  SHOAL_DEVICE void send_lower() const {
    block_barrier();
    SHOAL_UNROLL_BY(1)
    for (int k = 0; k < K::n && is_wanted(); k += 16)
      store_rows<K>(columns_from<K>(copied_, k), own_factors<Copier>(arguments_), lane(), k, k, K::n);
    block_barrier();
  }

 private:
  static SHOAL_DEVICE int lane() { return thread_index() / K::systems; }
  SHOAL_DEVICE bool is_wanted() const { return is_wanted_at<K>(arguments_, place_of_copier<K>()); }
  static SHOAL_DEVICE StripColumns<T> stage(unsigned char* shared) {
    return {region_in<typename K::Stage, T[16 * K::pitch]>(shared), K::pitch};
  }

  const Arguments& arguments_;
  unsigned char* shared_;
  unsigned char* copied_;  // that of the system whose entries this thread copies
};

}  // namespace shoal::device
