#include "block/in_one_warp.hpp"

#include <algorithm>

#include "dense/members.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator {
namespace {

// Neighbouring threads of a joint copy then meet different banks.
int team_bytes(const WarpNeeds& needs) {
  return needs.most_systems == 1 ? needs.regions.end : round_up(needs.regions.end - 32, 128) + 32;
}

}  // namespace

// Past that order a multiprocessor holds only one system.
int InOneWarp::limit(const Problem& problem) const {
  return problem.type() == Type::f64 && needs_(problem).serves ? 160 : 0;
}

bool InOneWarp::prefers(const Problem& problem, const Target& target) const {
  const WarpNeeds needs = needs_(problem);
  return target.has_fp64_tensor_cores() && problem.n() >= needs.least_order &&
         target.blocks_that_fit(needs.least_resident * team_bytes(needs)) > 0;
}

Choice InOneWarp::choose(const Problem& problem, const Target& target) const {
  return {first_candidate(*this, problem, target),
          "A warp takes a few columns at a time in its accumulators, and keeps only L on chip, so more "
          "systems fit."};
}

std::vector<Config> InOneWarp::candidates(const Problem& problem, const Target& target) const {
  const WarpNeeds needs = needs_(problem);
  std::vector<Config> found;
  for (int systems = needs.most_systems; target.sm >= 80 && systems >= std::min(2, needs.most_systems);
       systems /= 2) {
    // Each quarter of a multiprocessor has 512 registers for each lane.
    const int blocks = std::min(target.blocks_that_fit(systems * team_bytes(needs)),
                                512 / std::clamp(needs.registers, 96, 256) * 4 / systems);
    if (blocks == 0) continue;
    found.emplace_back(
        OwnConfig{.mapping = {algorithm(), 32, 32 * systems, systems},
                  .text = fmt::format("left-looking threads={} blocks={}", 32 * systems, blocks),
                  .parameters = blocks});
  }
  return found;
}

Source InOneWarp::emit(const Problem& problem, const Config& config) const {
  const WarpNeeds needs = needs_(problem);
  const int systems = mapping_of(config).systems;
  Draft draft;
  draft.headers = {needs.header};
  draft.function = fmt::format("{}_left_looking", problem.operation().family);
  draft.members = dense_members(needs.dense, {}) + constant("int threads", 32) +
                  constant("int team_threads", 32) + constant("int systems", systems) +
                  constant("int team_bytes", team_bytes(needs)) + needs.constants + needs.regions.members;
  draft.entry.threads = 32 * systems;
  draft.entry.shared_bytes = systems * team_bytes(needs);
  draft.entry.sharing = BySystems{.systems = systems};
  draft.blocks = std::any_cast<int>(std::get<OwnConfig>(config).parameters);
  return write_source(problem, {draft});
}

}  // namespace shoal::generator
