// The method of Gauss-Huard elimination: which problems it takes, and how it lays them out.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "block/memory.hpp"
#include "emit/spelling.hpp"
#include "lu/methods.hpp"

namespace shoal::generator::lu {
namespace {

constexpr int most_sides = 32;

struct Teams {
  int warps = 1;    // in a team
  int systems = 1;  // in a block
  bool unrolled = false;
  int narrow = 0;           // the most tiles for which a panel stays in its accumulators
  int resident_warps = 32;  // that a multiprocessor's registers must hold
};

struct HuardConfig {
  Teams teams;
  BlockConfig fallback;  // whose `blocks` holds for the whole kernel
};

int width_of(const Dense& dense) {
  return static_cast<int>(dense.many_rhs() ? std::bit_ceil(static_cast<unsigned>(dense.nrhs)) : dense.nrhs);
}

// As lu/huard_strip.cuh describes it. All but first_side are in bytes.
struct StripLayout {
  explicit StripLayout(const Dense& dense) {
    const int size = dense.bytes();
    const Layout::Kind kind = dense.a.kind();
    const bool by_rows = kind == Layout::Kind::row_major && !assembles(dense.problem);
    // The kernel copies in pieces if an open one turns out to be a whole number of them.
    const std::int64_t ld = is_open(dense.a) ? 16 : dense.a.ld().value_or(dense.n);
    const bool in_pieces = kind != Layout::Kind::interleaved && !assembles(dense.problem) &&
                           !pads(dense.problem) && ld < (1 << 20) && dense.n >= 4;
    const int rest = in_pieces ? static_cast<int>(ld * size % 16) : 0;
    grain = in_pieces ? std::gcd(rest, 16) : 0;
    // The least step from run to run that leaves them no piece in common.
    const auto step_for = [&](int run) {
      return round_up(run + (rest == 0 ? 0 : 16 - grain) - rest, 16) + rest;
    };
    if (by_rows) {
      first_side = dense.n + 16 / size - 1;
      column_step = size;
      row_step = step_for((first_side + width_of(dense)) * size);
      // The lanes of a tile read every second row, which should be a quarter of the banks apart.
      if (std::abs(2 * row_step % 64 - 32) > 16) row_step += 16;
      bytes = 8 * row_step + 16;
    } else {
      first_side = dense.n;
      row_step = size;
      column_step = step_for(8 * size);
      bytes = (dense.n + width_of(dense)) * column_step + (rest == 0 ? 0 : 16);
    }
  }

  int grain;  // what the offsets of its runs are multiples of, or 0 if it is copied entry by entry
  int first_side;
  int row_step;
  int column_step;
  int bytes;
};

bool fetches_together(const Dense& dense, const Teams& teams) {
  return teams.systems > 1 && dense.a.kind() == Layout::Kind::interleaved && !assembles(dense.problem);
}

RegionPlan team_regions(const Dense& dense, const Teams& teams) {
  const int record = 8 * dense.bytes();
  const int positions = dense.n + width_of(dense);
  const int steps = divide_up(dense.n, 8);
  int records = 0;
  for (int s = 0; s < steps; ++s) records = std::max(records, (s + 1) * (positions - 8 * s));
  RegionPlan plan = lay_out({{"Blocks", records * record},
                             {"Posts", 8 * record},
                             {"Strip", round_up(StripLayout(dense).bytes, 16)},
                             array_of<int>("Seats", positions),
                             array_of<int>("Movers", 8),
                             array_of<int>("Finished", 4 * steps),
                             {"Pivots", 16}},
                            0);
  // Neighbouring threads then write to different banks.
  if (fetches_together(dense, teams)) plan.end = round_up(plan.end - 32, 128) + 32;
  return plan;
}

// They outlast both the teams' memory and LU's.
RegionPlan block_regions(const Teams& teams, int start) {
  return lay_out({array_of<int>("Doubts", teams.systems * teams.warps), array_of<int>("Turn", 1)}, start);
}

int shared_bytes(const BlockNeeds& block, const Teams& teams, int of_fallback) {
  return block_regions(teams, std::max(teams.systems * team_regions(block, teams).end, of_fallback)).end;
}

int resident_blocks(const Teams& teams, const Target& target, int bytes) {
  return std::min(
      {target.blocks_that_fit(bytes), 32, std::max(1, teams.resident_warps / (teams.systems * teams.warps))});
}

// LU may take a little more shared memory than the teams, to keep the matrix on chip.
std::optional<HuardConfig> configure(const BlockNeeds& block, const Target& target, const Teams& teams) {
  const int blocks = resident_blocks(teams, target, shared_bytes(block, teams, 0));
  if (blocks == 0 || teams.systems * teams.warps > 16) return {};
  for (const bool on_chip : {true, false}) {
    const int sharers = on_chip ? blocks - blocks / 8 : blocks;
    auto fallback = block_of_warps(block, target, teams.systems * teams.warps, sharers, on_chip);
    if (!fallback) continue;
    const int bytes = shared_bytes(block, teams, plan_block_memory(block, *fallback).shared_bytes());
    fallback->blocks = resident_blocks(teams, target, bytes);
    if (fallback->blocks > 0) return HuardConfig{teams, *fallback};
  }
  return {};
}

// From an H200.
Teams usual_teams(const Dense& dense) {
  const int m = dense.n + width_of(dense) - 1;
  const auto warps_up_to = [m](std::initializer_list<int> ends) {
    constexpr int warps[] = {32, 28, 24, 20, 16, 12, 8};
    return warps[std::ranges::count_if(ends, [m](int end) { return m > end; })];
  };
  switch (dense.type) {
    case Type::f32:
      return {.warps = divide_up(m, 144),
              .unrolled = m <= 63,
              .resident_warps = warps_up_to({32, 39, 48, 55, 64, 104})};
    case Type::f64:
      return {.warps = m <= 121   ? 1
                       : m <= 160 ? 2
                                  : 4,
              .unrolled = m <= 68,
              .narrow = m > 96              ? 0
                        : m > 40 && m <= 58 ? 3
                                            : 2,
              .resident_warps = warps_up_to({23, 24, 31, 48, 58, 70})};
    case Type::c64:
      return {.warps = divide_up(m, 104),
              .unrolled = m <= 40,
              .resident_warps = warps_up_to({0, 0, 0, 16, 32, 48})};
    case Type::c128: break;
  }
  return {.warps = m <= 64 ? 1 : divide_up(m, 48),
          .unrolled = m <= 40,
          .resident_warps = warps_up_to({0, 0, 0, 0, 16, 32})};
}

// The fewest systems a block that let LU work on chip, or else one. Interleaved ones should fill a sector.
std::optional<HuardConfig> with_usual_systems(const BlockNeeds& block, const Target& target, Teams teams) {
  const auto with = [&](int systems) {
    teams.systems = systems;
    return configure(block, target, teams);
  };
  if (block.a.kind() == Layout::Kind::interleaved && !assembles(block.problem)) {
    for (int systems = 32 / block.bytes(); systems > 1; systems /= 2) {
      if (auto config = with(systems)) return config;
    }
  }
  const auto alone = with(1);
  // Of every seven systems that fit alone. LU by one warp would be slowest near order 100.
  const double least_kept = block.n <= 48                                                ? 6.1
                            : block.type == Type::f64 && block.n >= 96 && block.n <= 104 ? 6
                                                                                         : 7;
  for (int systems = 1; alone && systems <= (teams.warps == 1 ? 4 : 1); ++systems) {
    const auto config = with(systems);
    if (config && config->fallback.strip == block.n &&
        7 * systems * config->fallback.blocks >= least_kept * alone->fallback.blocks)
      return config;
  }
  return alone;
}

Config config_of(const HuardConfig& own) {
  const Teams& teams = own.teams;
  return OwnConfig{.mapping = {Algorithm::huard, 32 * teams.warps, own.fallback.threads, teams.systems},
                   .text = fmt::format("huard lanes={} threads={} blocks={} narrow={}{}", 32 * teams.warps,
                                       own.fallback.threads, own.fallback.blocks, teams.narrow,
                                       teams.unrolled ? " unrolled" : ""),
                   .parameters = own};
}

std::string huard_members(const BlockNeeds& block, const Teams& teams, int of_fallback) {
  const StripLayout strip(block);
  const RegionPlan team = team_regions(block, teams);
  return constant("int systems", teams.systems) + constant("int team_threads", 32 * teams.warps) +
         "  struct Huard {\n" + constant("int warps", teams.warps) + constant("int width", width_of(block)) +
         constant("bool unrolled", teams.unrolled) + constant("int narrow", teams.narrow) +
         constant("bool together", fetches_together(block, teams)) + constant("int grain", strip.grain) +
         constant("int first_side", strip.first_side) + constant("int row_step", strip.row_step) +
         constant("int column_step", strip.column_step) + constant("int team_bytes", team.end) +
         team.members + block_regions(teams, std::max(teams.systems * team.end, of_fallback)).members +
         "  };\n";
}

}  // namespace

int ByHuard::limit(const Problem& problem) const {
  if (!keeps_nothing(problem) || problem[field::nrhs] > most_sides || describe(problem).shares_matrix())
    return 0;
  return problem.type() == Type::c128 ? 160 : 256;
}

bool ByHuard::prefers(const Problem& problem, const Target& target) const {
  const auto block = block_needs(problem);
  const int least = problem.type() == Type::f64 ? 22 : problem.type() == Type::c128 ? 25 : 33;
  return target.has_fp64_tensor_cores() && block->n >= least && !block->many_rhs() &&
         with_usual_systems(*block, target, usual_teams(*block));
}

Choice ByHuard::choose(const Problem& problem, const Target& target) const {
  return {
      first_candidate(*this, problem, target),
      "No factors are kept, so Gauss-Huard elimination holds only a quarter of the matrix on chip, and more "
      "systems fit. A system that its guard doubts is solved again by LU."};
}

std::vector<Config> ByHuard::candidates(const Problem& problem, const Target& target) const {
  const auto block = block_needs(problem);
  std::vector<Config> found;
  if (target.sm < 80) return found;
  const auto add = [&](const std::optional<HuardConfig>& config) {
    if (config) found.push_back(config_of(*config));
  };
  const Teams usual = usual_teams(*block);
  const auto vary = [&](auto change) {
    Teams teams = usual;
    change(teams);
    if (teams.warps > 1) teams.narrow = 0;
    if (teams.warps > 0) add(with_usual_systems(*block, target, teams));
  };
  vary([](Teams&) {});
  add(configure(*block, target, usual));
  if (usual.resident_warps > 8) vary([](Teams& teams) { teams.resident_warps -= 4; });
  if (block->n <= 68) vary([](Teams& teams) { teams.unrolled = !teams.unrolled; });
  if (usual.narrow > 0 && block->n > 31) vary([](Teams& teams) { teams.narrow = 5 - teams.narrow; });
  if (block->n > 64) {
    vary([](Teams& teams) {
      teams.warps *= 2, teams.resident_warps = std::min(32, teams.resident_warps + 8);
    });
    vary([](Teams& teams) { teams.warps /= 2; });
  }
  return found;
}

Source ByHuard::emit(const Problem& problem, const Config& config) const {
  const auto block = block_needs(problem);
  const auto& [teams, fallback] = std::any_cast<const HuardConfig&>(std::get<OwnConfig>(config).parameters);
  Draft draft = block_draft(*block, fallback);
  draft.headers = {"lu/gesv_huard.cuh"};
  draft.function = "gesv_huard";
  draft.members += huard_members(*block, teams, draft.entry.shared_bytes);
  draft.entry.shared_bytes = shared_bytes(*block, teams, draft.entry.shared_bytes);
  draft.entry.sharing = BySystems{.systems = teams.systems};
  return write_source(problem, {draft});
}

}  // namespace shoal::generator::lu
