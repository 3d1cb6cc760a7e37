// The kernels that one family's tests share. Compiling one costs far more than running it, so a test takes
// from these lists rather than making its own. They are drawn from the family's samples, and grow with the
// depth.
#pragma once

#include <string_view>

#include "dealer.hpp"
#include "kernel.hpp"

namespace shoal::test {

/// The one that this program tests.
std::string_view family();

/// How often each form is dealt in each way.
Index rounds();
/// The largest size to deal in a round.
Index largest_size(Index round);

/// Each form in each method, with any type, layouts, count of right-hand sides and candidate configuration.
/// Then blocks that cannot hold their matrix, teams that leave lanes spare, the corners, and some of the
/// ranges.
const Recipes& kernels();
Recipes kernels(const Wanted& wanted);

/// Sizes that no card's shared memory holds, as the planner takes them.
Recipes large_kernels();
/// Those of Samples::high_corners that kernels() has.
Recipes high_corners();

/// Shifted, masked and assembled. There are none if the family has no such option.
const Recipes& formed_kernels();
/// Each has a Mixture.
Recipes mixed_kernels();
/// A user's kernels that call headers.
Recipes header_kernels();

/// Whether any_blocking serves the operation.
bool has_blockings(const Problem& problem);
/// Strips, narrow panels and several warps, at sizes too small to need them, where they are quick to check.
/// The problem's algorithm is block.
generator::Config any_blocking(const Problem& problem, bool off_chip, Random& random);
bool is_off_chip(const Recipe& recipe);

/// Candidates whose teams leave some lanes of a warp spare, which only tuning chooses.
std::vector<generator::Config> uneven_teams(const Problem& problem);

/// Random systems for a kernel of any of these lists, some of which fail, with any scalars and any mask.
Batch any_batch(const Kernel& kernel, Index count, Random& random);

}  // namespace shoal::test
