// The two ways in which blocks share out a call; see generator::BySystems and ByTurns. The calls have passed
// check_call.
#pragma once

#include <cstdint>
#include <span>

#include "plan/check_arguments.hpp"
#include "plan/plan_state.hpp"

namespace shoal::detail {

/// Needs has_work.
void launch_by_systems(const PlanState& state, const Arguments& arguments, const Site& site);
void launch_by_turns(const PlanState& state, std::span<const Arguments> batches, const Site& site);

inline std::int64_t count_of(std::int64_t unit, std::int64_t size) { return (size + unit - 1) / unit; }

}  // namespace shoal::detail
