// A team is the threads that hold one system in their registers: one thread, or 2 to 32 lanes of a warp.
// This is all that its members can do together.
//
// Where the teams do not fill a warp, its spare lanes double the first members of its last team: they read,
// compute and write just what those do.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

template <int Lanes>
struct Team {
  static constexpr int lanes = Lanes;

  static constexpr int in_a_warp = warp_lanes / Lanes;
  static constexpr bool fills_warp = warp_lanes % Lanes == 0;

  static SHOAL_DEVICE int lane() { return static_cast<int>(warp_lane() % Lanes); }
  static SHOAL_DEVICE bool is_spare() { return !fills_warp && warp_lane() >= in_a_warp * Lanes; }
  static SHOAL_DEVICE bool leads() { return lane() == 0 && !is_spare(); }

  // Among the block's teams.
  static SHOAL_DEVICE int index() {
    const auto thread = static_cast<unsigned>(thread_index());
    return static_cast<int>(fills_warp ? thread / Lanes : thread / warp_lanes * in_a_warp + index_in_warp());
  }

  // From the member `from` % Lanes.
  template <class T>
  static SHOAL_DEVICE T broadcast(T value, int from) {
    if constexpr (!fills_warp) {
      value = shuffle(value, static_cast<int>(index_in_warp() * Lanes + static_cast<unsigned>(from) % Lanes),
                      warp_lanes);
    } else if constexpr (Lanes > 1) {
      value = shuffle(value, from, Lanes);
    }
    return value;
  }

  static SHOAL_DEVICE unsigned max(unsigned value) {
    if constexpr (!fills_warp) {
      // Going round past the start meets some members twice, which does a maximum no harm.
      SHOAL_UNROLL
      for (int distance = 1; distance < Lanes; distance *= 2)
        value = larger(value, broadcast(value, lane() + distance));
    } else if constexpr (Lanes > 1) {
      value = group_max<Lanes>(value);
    }
    return value;
  }

  // Combines the members' values. All get the same bits if `combine` commutes.
  template <class T, class Combine>
  static SHOAL_DEVICE T reduce(T value, Combine combine) {
    static_assert(fills_warp);
    SHOAL_UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
      value = combine(value, broadcast(value, lane() ^ distance));
    return value;
  }

  template <class T>
  static SHOAL_DEVICE T sum(T value) {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  // Sums a power of two of values, with hardly more shuffles than values. Each sum ends in some of the
  // members, and sum_number() fetches it from there.
  template <int Distance = Lanes / 2, class T, int Count>
  static SHOAL_DEVICE T sum_apart(const T (&values)[Count]) {
    if constexpr (Distance == 0) {
      static_assert(Count == 1);
      return values[0];
    } else if constexpr (Count == 1) {
      const T sum[] = {values[0] + broadcast(values[0], lane() ^ Distance)};
      return sum_apart<Distance / 2>(sum);
    } else {
      const bool upper = (lane() & Distance) != 0;
      T sums[Count / 2];
      SHOAL_UNROLL
      for (int i = 0; i < Count / 2; ++i) {
        const T low = values[i];
        const T high = values[i + Count / 2];
        sums[i] = pick(upper, high, low) + broadcast(pick(upper, low, high), lane() ^ Distance);
      }
      return sum_apart<Distance / 2>(sums);
    }
  }
  template <int Count, class T>
  static SHOAL_DEVICE T sum_number(T apart, int number) {
    return Count == 1 ? apart : broadcast(apart, number * (Lanes / Count));
  }

  // A bit for each member.
  static SHOAL_DEVICE unsigned votes(bool condition) {
    return warp_votes(condition) >> (index_in_warp() * Lanes) & (~0U >> (warp_lanes - Lanes));
  }

  // Whether this team must take a rare path that some member asks for. It may be told to when only a
  // neighbour asked, as teams that share a warp must stay in step.
  static SHOAL_DEVICE bool must_detour(bool wanted) { return Lanes == 1 ? wanted : warp_any(wanted); }

  // Orders the members' accesses to memory.
  static SHOAL_DEVICE void barrier() {
    if constexpr (Lanes > 1) warp_barrier();
  }

 private:
  static SHOAL_DEVICE unsigned warp_lane() { return static_cast<unsigned>(thread_index()) % warp_lanes; }
  static SHOAL_DEVICE unsigned index_in_warp() {
    return smaller<unsigned>(warp_lane() / Lanes, in_a_warp - 1);
  }
};

// One column of a system, as one member holds it: an entry for each of its slots.
template <class T, int Slots>
struct Column {
  T slot[Slots];

  SHOAL_DEVICE T& operator[](int r) { return slot[r]; }
  SHOAL_DEVICE const T& operator[](int r) const { return slot[r]; }
};

}  // namespace shoal::device
