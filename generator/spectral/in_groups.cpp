#include "spectral/in_groups.hpp"

#include <algorithm>
#include <optional>

#include "dense/members.hpp"
#include "emit/spelling.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "rounding.hpp"
#include "spectral/memory.hpp"

namespace shoal::generator {
namespace {

constexpr int register_file = 65536;

// Within the default cap, a card of 132 multiprocessors then has a slot for each block that it can run.
constexpr std::int64_t workspace_a_multiprocessor = 4608 << 10;

constexpr int ring_bytes_a_warp = 8192;

// What the rest of a grouping follows from.
struct GroupOutline {
  int grid = 1;
  int down = 1;
  bool in_registers = true;
  int threads = 32;
  int registers = 255;
  int log_percent = 100;  // of usual_turns
};

// With two vectors of a thread's rows.
int patch_registers(const GroupNeeds& needs, const GroupOutline& outline) {
  const int columns = outline.in_registers ? divide_up(needs.n, outline.grid / outline.down) : 1;
  return divide_up(needs.rows, outline.down) * (columns + 2) * needs.bytes() / 4;
}

// The threads down a grid with which its patch is smallest. Sums down it stay within a warp.
GroupOutline shaped(const GroupNeeds& needs, int grid) {
  GroupOutline best{.grid = grid};
  const auto cost = [&](int down) {
    const int slots = divide_up(needs.rows, down);
    const int columns = divide_up(needs.n, grid / down);
    return slots * columns + 2 * (slots + columns);
  };
  for (int down = 2; down <= std::min(grid, 32); down *= 2) {
    if (cost(down) < cost(best.down) || (cost(down) == cost(best.down) && needs.two_sided)) best.down = down;
  }
  return best;
}

// Each limit leaves room for one more warp on each of a multiprocessor's schedulers.
GroupOutline with_registers(GroupOutline outline, int registers) {
  outline.registers = registers;
  // The warps of a large block stay in the same phase, and so share the caches of instructions.
  outline.threads = std::max(outline.grid, registers == 168 ? 128 : 256);
  return outline;
}

GroupOutline completed(const GroupNeeds& needs, GroupOutline outline) {
  const int row = needs.vectors ? needs.n * real_bytes(needs.type) / 4 : 0;
  const int wanted = std::max(patch_registers(needs, outline) + 32, row + 32 + 2 * real_bytes(needs.type));
  // Doubles gain more from a second row in each lane of a crew than from more warps.
  const bool few = wanted <= 128 && (needs.type != Type::f64 || !needs.vectors);
  // Large logs would leave small groups, which costs more than emptying them twice on the way.
  outline.log_percent = needs.n > 40 ? 34 : 100;
  return with_registers(outline, few ? 128 : wanted <= 176 && outline.grid < 256 ? 168 : 255);
}

// The fewest threads that hold the matrix, as each repeats the scalar work. The code grows with the patch.
GroupOutline usual_outline(const GroupNeeds& needs) {
  for (int grid = needs.n > 8 ? 8 : 4; grid <= 256; grid *= 2) {
    const GroupOutline outline = shaped(needs, grid);
    const int entries = divide_up(needs.rows, outline.down) * divide_up(needs.n, grid / outline.down);
    if (patch_registers(needs, outline) <= (grid < 256 ? 180 : 200) &&
        entries <= (is_complex(needs.type) && grid < 256 ? 40 : 72))
      return completed(needs, outline);
  }
  // Each warp has a line of sums in shared memory.
  GroupOutline outline = shaped(needs, needs.rows * needs.bytes() > 4096 ? 128 : 256);
  outline.in_registers = false;
  outline = with_registers(completed(needs, outline), 255);
  if (needs.rows > 128) outline.down = 32;
  return outline;
}

// Few random matrices need more.
int usual_turns(const GroupNeeds& needs) {
  return needs.n * (needs.n + 14) * (real_bytes(needs.type) == 8 ? 112 : 94) / 100;
}

// The fewest steps to share their instructions with which a kernel still compiles in about three seconds.
int stage_for(const GroupNeeds& needs, const Grouping& grouping) {
  const int entries = divide_up(needs.rows, grouping.down) * divide_up(needs.n, grouping.across);
  const int of_a_stage = (entries * (is_complex(needs.type) ? 3 : 1) + 60) *
                         (!needs.two_sided       ? 5
                          : needs.rows > needs.n ? 14
                                                 : 10) /
                         5;
  const int room = 3520 - (needs.vectors ? 14 * needs.n : 0);
  int stage = std::min(grouping.down, grouping.across);
  while (grouping.in_registers && stage < needs.n && divide_up(needs.n, stage) * of_a_stage > room)
    stage *= 2;
  return stage;
}

int grids_of(const Grouping& grouping) { return grouping.threads / (grouping.down * grouping.across); }

int blocks_for(const Grouping& grouping) {
  return std::max(1, register_file / (round_up(grouping.registers, 8) * grouping.threads));
}

// The largest group for which neither shared memory nor the workspace leaves fewer blocks than the registers
// do.
std::optional<Grouping> configure(const GroupNeeds& needs, const GroupOutline& outline,
                                  const Target& target) {
  const int grids = outline.threads / outline.grid;
  const int sweep = divide_up(needs.n, chunk_turns);
  const int crews = 32 / crew_for(needs, outline.registers).lanes;
  const int chunk_bytes = chunk_turns * 2 * real_bytes(needs.type);
  Grouping grouping{
      .threads = outline.threads,
      .down = outline.down,
      .across = outline.grid / outline.down,
      .in_registers = outline.in_registers,
      .reflections_on_chip = needs.vectors && outline.in_registers,
      .group = grids,
      // Writing parts of sectors takes several times as long.
      .copies = needs.vectors ? 2 : 1,
      .log_chunks = needs.vectors ? usual_turns(needs) * outline.log_percent / 100 / chunk_turns + sweep : 0,
      .ring_chunks = std::clamp(ring_bytes_a_warp / crews / chunk_bytes, 4 * sweep, 8 * sweep),
      .registers = outline.registers};
  grouping.stage = stage_for(needs, grouping);
  // A larger group needs some of the shared memory too.
  const auto leaves_room = [&] {
    return target.blocks_that_fit(plan_group_memory(needs, grouping).shared_bytes * 8 / 7) >=
           blocks_for(grouping);
  };
  if (!leaves_room()) grouping.reflections_on_chip = false;
  if (!leaves_room()) grouping.ring_chunks = 2 * sweep + 2;
  if (!outline.in_registers) {
    for (grouping.near_columns = divide_up(needs.n, grouping.across);
         grouping.near_columns > 0 && !leaves_room();)
      --grouping.near_columns;
  }
  const int blocks =
      std::min(blocks_for(grouping), target.blocks_that_fit(plan_group_memory(needs, grouping).shared_bytes));
  if (blocks == 0) return {};
  for (Grouping larger = grouping;
       !needs.shares_matrix() && (larger.group += grids) * grouping.copies <= outline.threads;) {
    const GroupMemory memory = plan_group_memory(needs, larger);
    if (target.blocks_that_fit(memory.shared_bytes) < blocks ||
        round_up(static_cast<int>(memory.workspace_bytes), 32 << 10) * std::int64_t{blocks} >
            workspace_a_multiprocessor)
      break;
    grouping = larger;
  }
  // Copies cost nothing while they only fill a warp.
  if (needs.vectors && grouping.group <= 8) grouping.copies = 4;
  return grouping;
}

}  // namespace

Config config_of(const Grouping& grouping) {
  return OwnConfig{
      .mapping = {Algorithm::block, grouping.down * grouping.across, grouping.threads, grids_of(grouping)},
      .text = fmt::format("block threads={} grid={}x{} group={} log={} registers={}{}", grouping.threads,
                          grouping.down, grouping.across, grouping.group, grouping.log_chunks,
                          grouping.registers, grouping.in_registers ? "" : " off_chip"),
      .parameters = grouping};
}

Choice InGroups::choose(const Problem& problem, const Target& target) const {
  const GroupNeeds needs = describe_(problem);
  GroupOutline outline = usual_outline(needs);
  std::optional<Grouping> grouping = configure(needs, outline, target);
  while (!grouping && (outline.threads /= 2) >= std::max(outline.grid, 32))
    grouping = configure(needs, outline, target);
  if (!grouping) {
    refuse("'{}' needs more shared memory than {} has: use {}", to_text(problem), target.name(),
           problem.operation().limit.instead);
  }
  return {
      config_of(*grouping),
      fmt::format(
          "{} x {} threads reduce each matrix to a band, {}. A block then iterates on {} bands at once{}.",
          grouping->down, grouping->across,
          grouping->in_registers ? "in their registers" : "in shared memory and the workspace",
          grouping->group, needs.vectors ? ", and logs their rotations in the workspace" : "")};
}

std::vector<Config> InGroups::candidates(const Problem& problem, const Target& target) const {
  const GroupNeeds needs = describe_(problem);
  std::vector<Config> found;
  if (problem[field::algorithm] != algorithm() && needs.n <= 8) return found;
  const GroupOutline usual = usual_outline(needs);
  const auto add = [&](const GroupOutline& outline) {
    if (const auto grouping = configure(needs, outline, target)) found.push_back(config_of(*grouping));
  };
  const auto vary = [&](GroupOutline outline, int GroupOutline::*member, int value) {
    outline.*member = value;
    add(outline);
  };
  for (const int registers : {128, 168, 255}) {
    if (registers >= patch_registers(needs, usual) && registers * usual.grid <= register_file)
      add(with_registers(usual, registers));
  }
  for (const int threads : {usual.threads / 2, usual.threads * 2}) {
    if (threads >= usual.grid && threads * usual.registers <= register_file)
      vary(usual, &GroupOutline::threads, threads);
  }
  vary(usual, &GroupOutline::log_percent, 50);
  if (usual.in_registers && usual.grid < 256) add(completed(needs, shaped(needs, 2 * usual.grid)));
  if (!usual.in_registers) {
    GroupOutline doubled = usual;
    doubled.grid *= 2;
    add(with_registers(doubled, doubled.grid > 256 ? 128 : 255));
  }
  return found;
}

Source InGroups::emit(const Problem& problem, const Config& config) const {
  const GroupNeeds needs = describe_(problem);
  const auto& grouping = std::any_cast<const Grouping&>(std::get<OwnConfig>(config).parameters);
  const GroupMemory memory = plan_group_memory(needs, grouping);
  const std::string members = dense_members(needs, {}) + constant("int threads", grouping.threads) +
                              constant("int down", grouping.down) + constant("int across", grouping.across) +
                              constant("bool in_registers", grouping.in_registers) +
                              constant("int near_columns", grouping.near_columns) +
                              constant("int stage", grouping.stage) + constant("int sides", needs.sides()) +
                              constant("int group", grouping.group) +
                              constant("int copies", grouping.copies) +
                              constant("int log_chunks", grouping.log_chunks) + memory.members;
  const BySystems sharing{.systems = grids_of(grouping), .resident = true};
  return write_source(problem, {{.headers = {needs.header},
                                 .function = fmt::format("{}_block", problem.operation().name),
                                 .members = members,
                                 .entry = {.name = {},
                                           .threads = grouping.threads,
                                           .shared_bytes = memory.shared_bytes,
                                           .workspace_bytes = memory.workspace_bytes,
                                           .sharing = sharing},
                                 .blocks = blocks_for(grouping)}});
}

}  // namespace shoal::generator
