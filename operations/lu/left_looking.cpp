// The method of left-looking LU in a warp's accumulators: which problems it takes, and how it lays them out.
#include <algorithm>

#include "dense/members.hpp"
#include "emit/spelling.hpp"
#include "lu/methods.hpp"

namespace shoal::generator::lu {
namespace {

// The first strip's leading dimension. Each later one's is 16 less.
int pitch_of(int n) { return round_up(n, 8) + 2; }

RegionPlan strip_regions(const Dense& dense) {
  int entries = 0;
  for (int k = 0; k < dense.n; k += 8) entries += 8 * (pitch_of(dense.n) - k / 16 * 16);
  return lay_out({panel_bids(dense, 8, 1),
                  {"PanelExchanges", array_of<int>({}, 16).bytes},
                  array_of<char>("Origins", round_up(dense.n, 8))},
                 entries * dense.bytes());
}

}  // namespace

int ByLeftLooking::limit(const Problem& problem) const {
  return problem.type() == Type::f64 && exchanges_rows(problem) && !problem[rcond] ? 160 : 0;
}

bool ByLeftLooking::prefers(const Problem& problem, const Target& target) const {
  return problem.n() > 64 && target.has_fp64_tensor_cores() && !candidates(problem, target).empty();
}

Choice ByLeftLooking::choose(const Problem& problem, const Target& target) const {
  return {first_candidate(*this, problem, target),
          "A warp takes 16 columns at a time in its accumulators, and keeps only L on chip, so more systems "
          "fit."};
}

std::vector<Config> ByLeftLooking::candidates(const Problem& problem, const Target& target) const {
  const int fit = target.blocks_that_fit(strip_regions(describe(problem)).end);
  if (target.sm < 80 || fit == 0) return {};
  const int registers = std::max(96, round_up(problem.n(), 8) + 64);
  const int blocks = std::min(fit, 512 / registers * 4);
  return {OwnConfig{.mapping = {algorithm(), 32, 32, 1},
                    .text = fmt::format("left-looking blocks={}", blocks),
                    .parameters = blocks}};
}

Source ByLeftLooking::emit(const Problem& problem, const Config& config) const {
  const Dense dense = describe(problem);
  const RegionPlan regions = strip_regions(dense);
  const std::string members = dense_members(dense, {}) + constant("int threads", 32) +
                              constant("int panel_width", 8) + constant("int slots", divide_up(dense.n, 32)) +
                              constant("int pitch", pitch_of(dense.n)) + regions.members;
  return write_source(
      problem, {{.headers = {"lu/left_looking.cuh"},
                 .function = "getrf_left_looking",
                 .members = members,
                 .entry = {.name = {}, .threads = 32, .shared_bytes = regions.end, .sharing = BySystems{}},
                 .blocks = std::any_cast<int>(std::get<OwnConfig>(config).parameters)}});
}

}  // namespace shoal::generator::lu
