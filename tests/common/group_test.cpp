#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "any_call.hpp"
#include "catalogue.hpp"
#include "depth.hpp"
#include "plan/engine_access.hpp"

namespace shoal::test {
namespace {

// What a system takes of a member's memory, at most.
Size bytes_of_system(const Problem& problem) {
  Size bytes = 0;
  for (const generator::Shape& shape : signature_of(problem).operands)
    bytes += (shape.rows + 5) * (shape.columns + 5) * generator::element_bytes(shape.element);
  return bytes;
}

// The smallest of each operation, or a few of each. A group's members take the planner's choice.
std::vector<Problem> problems_to_split() {
  Recipes recipes = kernels(is_asked_for);
  std::erase_if(recipes,
                [](const Recipe& recipe) { return recipe.config.has_value() || recipe.problem.n() < 2; });
  const auto packed = [](const Recipe& recipe) { return recipe.problem[field::a] == Layout{}; };
  std::ranges::stable_sort(recipes, {}, [&](const Recipe& recipe) {
    return bytes_of_system(recipe.problem) * (packed(recipe) ? 8 : 1);
  });
  std::multiset<const generator::Operation*> taken;
  std::vector<Problem> problems;
  for (const Recipe& recipe : recipes) {
    if (static_cast<Index>(taken.count(&recipe.problem.operation())) >= (slow() ? 4 : 1)) continue;
    taken.insert(&recipe.problem.operation());
    problems.push_back(recipe.problem);
  }
  // Its factors are an output of their own, which the kernel may write only in part.
  for (const Problem& form : every_form(family())) {
    if (!offers(form, field::shifted) || !is_asked_for(form)) continue;
    const auto shifted = valid(with_order(form, 3).set(field::shifted, true));
    if (!shifted || signature_of(*shifted).find("factors") == nullptr) continue;
    problems.push_back(*shifted);
    break;
  }
  return problems;
}

TEST_CASE("a group gives one device's bits, whatever the layouts, the memories, the members and the cap") {
  for (const Problem& problem : problems_to_split()) {
    const Plan plan = detail::EngineAccess::plan(the_engine(), problem);
    Random random(to_text(problem));
    for (int round = 0; round < by_depth({4, 2, 8, 8}); ++round) {
      std::optional<Size> cap;
      if (round % 4 != 1)
        cap = plan.info().workspace_bytes + random.pick({8, 20, 40}) * bytes_of_system(problem);
      const Rig rig(random.pick<std::size_t>({1, 2, 3, 4}), cap, round);
      CAPTURE(round);
      // The second call meets what the first left in the buffers.
      for (const Size batch : {random.between(40, 100), random.between(1, 20)})
        check_like_one_device(rig, plan, AnyCall(problem, batch, random),
                              [&] { return random.pick(everywhere); });
    }
  }
}

}  // namespace
}  // namespace shoal::test
