// Where a block of InGroups keeps things, and how its lanes share the rows of a basis.
#pragma once

#include <cstdint>
#include <string>

#include "spectral/in_groups.hpp"

namespace shoal::generator {

/// As in templates/spectral/group.cuh.
inline constexpr int chunk_turns = 4;

struct Crew {
  int lanes = 32;
  int slots = 1;
  int columns_outside = 0;
  int registers = 0;  // that a lane's entries take
};

Crew crew_for(const GroupNeeds& needs, int most_registers);

struct GroupMemory {
  std::string members;
  int shared_bytes = 0;
  std::int64_t workspace_bytes = 0;
};

GroupMemory plan_group_memory(const GroupNeeds& needs, const Grouping& grouping);

}  // namespace shoal::generator
