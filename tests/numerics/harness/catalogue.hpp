// The kernels that the tests share. Compiling one costs far more than running it, so a test takes from these
// lists rather than making its own. A GPU gets each in full, and the host a sample.
#pragma once

#include <functional>
#include <vector>

#include "kernel.hpp"
#include "random.hpp"

namespace shoal::test {

/// Each operation in each of its forms, with type, order and layouts still to be set.
const std::vector<Problem>& operations();

/// Packed, with one right-hand side: every order to 32 in every algorithm but block, and on to 130.
Recipes of_every_order();

/// Block kernels of small orders, in every shape that large ones take, and in any layout.
Recipes of_every_blocking();

/// A sample of the orders past 130, as the planner takes them.
Recipes of_large_orders();

/// Every layout for every operand, alone and mixed, with a few counts of right-hand sides. Includes
/// of_every_blocking().
Recipes of_every_layout();

/// Counts of right-hand sides that are compiled in, looped over in panels, or divided among blocks.
Recipes of_several_counts();

/// All of the above in which each system has an a and a b of its own.
Recipes of_every_kind();

Recipes where(Recipes recipes, const std::function<bool(const Problem&)>& wanted);
Recipes of_order(Index n);

/// Packed half of the time.
Layout any_layout(Layout::Kind kind, Index rows, Index columns, Random& random);

bool takes(Algorithm algorithm, const Problem& problem);
bool shares_an_operand(const Problem& problem);

/// A valid problem of any operation, type, order, count, layouts and algorithm.
Problem any_problem(Random& random);

}  // namespace shoal::test
