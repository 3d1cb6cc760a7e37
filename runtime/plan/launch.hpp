// The two ways in which blocks share out a call; see generator::BySystems and ByTurns. The calls have passed
// check_call.
#pragma once

#include <span>

#include "plan/check_arguments.hpp"
#include "plan/plan_state.hpp"

namespace shoal::detail {

/// Needs has_work.
void launch_by_systems(const PlanState& state, const Arguments& arguments, const Site& site);
void launch_by_turns(const PlanState& state, std::span<const Arguments> batches, const Site& site);

}  // namespace shoal::detail
