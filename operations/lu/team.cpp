// What LU needs of a team.
#include <algorithm>
#include <utility>

#include "emit/spelling.hpp"
#include "lu/methods.hpp"

namespace shoal::generator::lu {
namespace {

// For every operation but getrs.
class EliminationNeeds final : public TeamNeeds {
 public:
  using TeamNeeds::TeamNeeds;

  // Factors that have yet to meet their right-hand sides stay beside the inverse.
  [[nodiscard]] int entries(int lanes) const override {
    return slots(lanes) * n * (problem[rcond] && takes_rhs_in_turn() ? 2 : 1);
  }

  // A narrow team shares each shuffle among more systems, but picks the pivot row out of more slots.
  [[nodiscard]] bool lanes_suffice(int lanes) const override {
    const int registers = data_registers(lanes);
    return (slots(lanes) <= 3 && registers <= 156) ||
           (slots(lanes) == 4 && registers <= (problem[rcond] ? 136 : 72));
  }

  [[nodiscard]] bool beats_block(const Target& target) const override {
    const bool complex = is_complex(type);
    const int last_order = many_rhs() ? (complex ? 13 : 20) : complex ? 18 : writes_factors() ? 28 : 30;
    return inverts() || beats_tensor_cores(target, last_order);
  }

  [[nodiscard]] bool stages_matrix(int lanes) const override {
    if (!inverts()) return TeamNeeds::stages_matrix(lanes);
    // Each team stores the columns in an order of its own, and getri reads its factors by rows.
    return n > 1 && (lanes <= 4 || !factors || !lanes_coalesce() || x != a);
  }

  [[nodiscard]] bool stages_in_lanes(int lanes) const override { return lanes <= 4; }

  // The finished columns go to the work, and each step marks the row that it took.
  [[nodiscard]] TeamScratch scratch(int lanes) const override {
    if (lanes == 1 || !factors) return {};
    const bool carries = searches() && solves() && !takes_rhs_in_turn();
    return {.work = searches() || forms_inverse(*this),
            .further_columns = carries ? rhs_width() : 0,
            .marks = searches()};
  }

  void refine(TeamConfig& config) const override {
    // A narrower team gives up its slots too soon after one another to repay the trips through shared memory.
    config.retires = searches() && config.lanes > 8 && slots(config.lanes) > 1;
    config.steps_per_loop = steps_per_loop(config);
  }

  // Every slot of every lane works at every step, finished or not. So the fewest lanes waste the least, if
  // their finished rows retire.
  bool spare_arithmetic(TeamConfig& config) const override {
    if (!searches() || forms_inverse(*this)) return false;
    while (config.lanes > 2 && slots(config.lanes / 2) <= 4 && data_registers(config.lanes / 2) <= 160)
      config.lanes /= 2;
    config.retires = slots(config.lanes) > 1;
    config.steps_per_loop = steps_per_loop(config);
    return true;
  }

  // A few lanes more than a power of two may save a slot, and still leave a warp more systems than the next.
  // Keeping L writes each entry twice, and a warp's spare lanes would race with those that they double.
  [[nodiscard]] std::vector<int> odd_widths() const override {
    std::vector<int> found;
    if (!solves() || !searches() || writes_factors() || problem[rcond] || takes_rhs_in_turn() || n <= 8)
      return found;
    for (const auto& [lanes, narrower] : {std::pair{5, 4}, {6, 5}, {10, 8}}) {
      if (slots(lanes) <= 3 && slots(lanes) < slots(narrower)) found.push_back(lanes);
    }
    return found;
  }

  // The size of the code is only estimated, so the lengths of loop on either side may fit the cache better.
  [[nodiscard]] std::vector<TeamConfig> variations(const TeamConfig& usual) const override {
    std::vector<TeamConfig> found;
    if (usual.retires) {
      TeamConfig& plain = found.emplace_back(usual);
      plain.retires = false;
      plain.steps_per_loop = steps_per_loop(plain);
    }
    if (usual.lanes == 1 || !searches() || n <= 12) return found;
    for (const int steps : {usual.steps_per_loop - 1, usual.steps_per_loop + 1}) {
      if (steps > 0) found.emplace_back(usual).steps_per_loop = steps;
    }
    return found;
  }

  [[nodiscard]] std::string constants_for(const TeamConfig& config) const override {
    return solves() ? constant("bool cramer", config.algorithm == Algorithm::cramer) : "";
  }

 private:
  // Only a search for pivots runs in a loop, or passes rows through shared memory.
  [[nodiscard]] bool searches() const { return factors && exchanges_rows(problem); }

  // The fewest that keep the elimination's code within the instruction cache.
  [[nodiscard]] int steps_per_loop(const TeamConfig& config) const {
    if (config.lanes == 1 || !searches()) return 1;
    // Past about 32 KiB of code, fetching instructions holds a multiprocessor to half of its rate.
    constexpr int cached_instructions = 1400;
    const int for_entry = bytes() / 4 + (is_complex(type) ? 4 : 1);
    int unrolled = 0;
    for (int left = 1; left <= n; ++left)
      unrolled += divide_up(config.retires ? left : n, config.lanes) * (left * for_entry + 9) + 12;
    return std::min(4, divide_up(unrolled, cached_instructions));
  }
};

}  // namespace

std::unique_ptr<TeamNeeds> team_needs(const Problem& problem) {
  const Dense dense = describe(problem);
  std::unique_ptr<TeamNeeds> needs;
  if (&problem.operation() == &getrs) {
    needs = std::make_unique<SubstitutionNeeds>(dense, header_of(dense));
  } else {
    needs = std::make_unique<EliminationNeeds>(dense, header_of(dense));
  }
  if (dense.type != Type::f32) needs->thread_room = 180;
  return needs;
}

}  // namespace shoal::generator::lu
