#pragma once

#include <cstdint>

#include "block/needs.hpp"

namespace shoal::generator {

/// A tile of whole columns, and after it the regions.
struct BlockMemory {
  int ld = 0;
  int rhs_column = 0;  // the first after the matrix
  RegionPlan regions = {};
  // For factors that fit neither on chip nor in A's place; 0 if there are none.
  int workspace_ld = 0;
  std::int64_t workspace_bytes = 0;

  [[nodiscard]] int shared_bytes() const { return regions.end; }
};

BlockMemory plan_block_memory(const BlockNeeds& block, const BlockConfig& config);

}  // namespace shoal::generator
