// What a kernel may do beyond its operation, and which of the caller's systems it then works on.
#pragma once

#include "base/arguments.cuh"
#include "base/team.cuh"

namespace shoal::device {

// Where a kernel's matrix comes from; see operands/forms.cuh.
enum class Form { stored, shifted, assembled };

// A kernel's struct K replaces those that it needs to.
struct KernelDefaults {
  // One matrix is factored or loaded once by each block, and the blocks then take the systems in turn.
  static constexpr bool shares_matrix = false;
  static constexpr Form form = Form::stored;
  static constexpr bool equilibrates = false;  // see team/equilibration.cuh
  static constexpr bool assembles_rhs = false;
  static constexpr bool consumes = false;  // the solution, instead of storing it
  static constexpr bool spares_b = true;   // of a failed system that is solved in place
  static constexpr bool iterates = false;  // so its instructions count even at a tiny order
  static constexpr bool masked = false;
  static constexpr bool listed = false;    // its systems are some of a mixed batch
  static constexpr bool padded = false;    // and their orders are at most K::n
  static constexpr bool embedded = false;  // in the user's kernel, where a team has one call's system
  static constexpr int lines = 1;          // see Signature::lines

  // Of a kernel whose blocks have a system each.
  static SHOAL_DEVICE Index system_in_launch(const Arguments& /*arguments*/) { return block_index(); }
};

// The caller's number for the launch's system k.
template <class K>
SHOAL_DEVICE Index callers_number(const Arguments& arguments, Index k) {
  return K::listed ? arguments.systems[k] : k;
}

template <class K>
SHOAL_DEVICE bool is_wanted(const Arguments& arguments, Index k) {
  if constexpr (K::masked) {
    const Operand& mask = arguments.operands[K::At::mask];
    const Index number = callers_number<K>(arguments, k);
    return static_cast<const int*>(mask.data)[number / K::lines * mask.stride + number % K::lines] != 0;
  } else {
    return true;
  }
}

// Of a block's Systems. Each warp counts them for itself, which needs no barrier.
template <class K, int Systems>
SHOAL_DEVICE int count_wanted(const Arguments& arguments) {
  const Index first = arguments.first + static_cast<Index>(block_index()) * Systems;
  int count = 0;
  SHOAL_UNROLL
  for (int start = 0; start < Systems; start += warp_lanes) {
    const int k = start + Team<warp_lanes>::lane();
    count += count_ones(
        warp_votes(k < Systems && first + k < arguments.end && is_wanted<K>(arguments, first + k)));
  }
  return count;
}

// Where the kernel leaves its factors.
template <class K>
SHOAL_DEVICE const Operand& factors_of(const Arguments& arguments) {
  return arguments.operands[K::form == Form::stored ? K::At::a : K::At::factors];
}

}  // namespace shoal::device
