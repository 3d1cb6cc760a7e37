// A team is the threads that hold one system in their registers: one thread, or 2 to 32 lanes of a warp.
// This is all that its members can do together.
#pragma once

#include "scalar.cuh"

namespace shoal::device {

template <int Lanes>
struct Team {
  static constexpr int lanes = Lanes;

  static SHOAL_DEVICE int lane() { return thread_index() & (Lanes - 1); }

  template <class T>
  static SHOAL_DEVICE T broadcast(T value, int from) {
    if constexpr (Lanes > 1) value = shuffle(value, from, Lanes);
    return value;
  }

  static SHOAL_DEVICE unsigned max(unsigned value) {
    if constexpr (Lanes > 1) value = group_max<Lanes>(value);
    return value;
  }

  // A bit for each member.
  static SHOAL_DEVICE unsigned votes(bool condition) {
    return warp_votes(condition) >> (thread_index() & (warp_lanes - Lanes)) & (~0U >> (warp_lanes - Lanes));
  }

  // Whether this team must take a rare path that some member asks for. It may be told to when only a
  // neighbour asked, as teams that share a warp must stay in step.
  static SHOAL_DEVICE bool must_detour(bool wanted) { return Lanes == 1 ? wanted : warp_any(wanted); }

  // Orders the members' accesses to memory.
  static SHOAL_DEVICE void barrier() {
    if constexpr (Lanes > 1) warp_barrier();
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
