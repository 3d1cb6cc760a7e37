#pragma once

#include "members.hpp"
#include "plan/plan_state.hpp"

namespace shoal::detail::group {

/// `plans` gives each member its own for the problem of `state`, and is asked only once the call is checked.
void run_batch(Members& members, const PlanState& state, const std::function<Plan(const Member&)>& plans,
               const Arguments& arguments, Stream stream);

}  // namespace shoal::detail::group
