// Block kernels: their shared memory, and the choice of their parameters.
#pragma once

#include <cstdint>
#include <vector>

#include "method/config.hpp"

namespace shoal::generator {

/// A tile of whole columns, and after it the notes that templates/ lays out.
struct BlockMemory {
  bool sweeps = false;  // the right-hand sides pass by finished factors, rather than ride with the matrix
  int ld = 0;
  int notes_offset = 0;
  int notes_bytes = 0;
  int inverse_notes_offset = 0;
  int exponents_offset = 0;  // these are the last of them
  int bytes = 0;
  // For factors that fit neither on chip nor in A's place; 0 if there are none.
  int workspace_ld = 0;
  std::int64_t workspace_bytes = 0;
};

BlockMemory plan_block_memory(const Problem& problem, const Config& config);

Choice choose_blocking(const Problem& problem, const Target& target);

/// May repeat a configuration.
std::vector<Config> blocking_candidates(const Problem& problem, const Target& target);

}  // namespace shoal::generator
