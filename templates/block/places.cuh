// A block that has K::systems systems, each with a team of whole warps. A system's place is its number there.
#pragma once

#include "base/options.cuh"
#include "block/block.cuh"

namespace shoal::device {

// K, for a thread that works on the system at `Place()`. Past the batch's end that is the last.
template <class K, int (*Place)()>
struct AtPlace : K {
  static SHOAL_DEVICE Index system_in_launch(const Arguments& arguments) {
    if constexpr (K::systems == 1) return block_index();
    return smaller(static_cast<Index>(block_index()) * K::systems + Place(),
                   arguments.end - arguments.first - 1);
  }
};

template <class K>
SHOAL_DEVICE int place_of_team() {
  return K::systems == 1 ? 0 : static_cast<int>(static_cast<unsigned>(thread_index()) / K::team_threads);
}

// To copy interleaved entries, neighbouring threads take one from each system, and so fill a sector.
template <class K>
SHOAL_DEVICE int place_of_copier() {
  return static_cast<int>(static_cast<unsigned>(thread_index()) % K::systems);
}

// Whether there is a system at that place, and no mask leaves it out.
template <class K>
SHOAL_DEVICE bool is_wanted_at(const Arguments& arguments, int place) {
  const Index system = arguments.first + static_cast<Index>(block_index()) * K::systems + place;
  return K::systems == 1 || (system < arguments.end && is_wanted<K>(arguments, system));
}

}  // namespace shoal::device
