#include "block/in_block.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "block/memory.hpp"
#include "dense/members.hpp"
#include "emit/spelling.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator {
namespace {

// What the rest of a configuration follows from.
struct Outline {
  int warps = 1;
  int slots = 1;
  bool look_ahead = false;
  int sharers = 1;  // the blocks that must fit a multiprocessor together
  bool on_chip = true;
};

// At most `most`, evened out.
int inverse_rows(const BlockNeeds& block, int most, int width) {
  return block.forms_inverse ? round_up(divide_up(block.n, divide_up(block.n, most)), width) : 0;
}

int blocks_that_fit(const BlockNeeds& block, const BlockConfig& config, const Target& target) {
  return target.blocks_that_fit(plan_block_memory(block, config).shared_bytes());
}

// Shared memory alone should limit the blocks of a multiprocessor, unless that leaves too few registers.
int wanted_blocks(const BlockNeeds& block, const BlockConfig& config, const Target& target) {
  const int registers = round_up(32 + std::max(block.entries(config), 16) * block.bytes() / 4, 8);
  return std::clamp(std::min(blocks_that_fit(block, config, target), 65536 / (registers * config.threads)), 1,
                    32);
}

// More rows at a time need fewer passes over the factors, but may leave room for fewer blocks. The weights
// are fitted to f64 on an H200.
void weigh_inverse_rows(const BlockNeeds& block, BlockConfig& config, const Target& target) {
  const auto cost = [&](const BlockConfig& own) {
    return (divide_up(block.n, own.inverse_rows) + 13) / std::pow(wanted_blocks(block, own, target), 0.63);
  };
  for (const int most : {16, 48, 64}) {
    BlockConfig other = config;
    other.inverse_rows = inverse_rows(block, most, config.panel_width);
    if (blocks_that_fit(block, other, target) > 0 && cost(other) < 0.97 * cost(config)) config = other;
  }
}

// The widest strips that fit, evened out.
void narrow_strips(int n, BlockConfig& config, const auto& fits) {
  const int width = config.panel_width;
  for (config.strip = (n - 1) / width * width; config.strip > width && !fits();) config.strip -= width;
  if (config.strip > 0) config.strip = round_up(divide_up(n, divide_up(n, config.strip)), width);
}

std::optional<BlockConfig> configure(const BlockNeeds& block, const Target& target, const Outline& outline,
                                     int width = 8) {
  BlockConfig config{.threads = 32 * outline.warps,
                     .panel_width = width,
                     .slots = outline.slots,
                     .strip = outline.on_chip ? block.n : 0,
                     .rhs_width = !block.solves()             ? 0
                                  : block.takes_rhs_in_turn() ? 32
                                                              : block.rhs_width(),
                     .look_ahead = outline.look_ahead && block.residence == Residence::strips,
                     .tensor_cores = real_bytes(block.type) == 8 && target.has_fp64_tensor_cores() &&
                                     width == 8 && (block.takes_rhs_in_turn() || block.updates_by_panels),
                     .inverse_rows = inverse_rows(block, 32, width)};
  const auto fits = [&] { return blocks_that_fit(block, config, target) >= outline.sharers; };
  const int narrowest = outline.on_chip ? 16 : width;
  for (int most = 16; most >= narrowest && !fits(); most /= 2) {
    config.rhs_width = std::min(config.rhs_width, most);
    config.inverse_rows = inverse_rows(block, most, width);
  }
  if (!outline.on_chip && block.residence == Residence::strips) {
    narrow_strips(block.n, config, fits);
    if (config.strip == 0) return {};
  }
  if (!fits()) return {};
  if (block.forms_inverse && outline.on_chip && config.tensor_cores)
    weigh_inverse_rows(block, config, target);
  config.blocks = wanted_blocks(block, config, target);
  return config;
}

// One warp factors a panel with no barrier, if its registers hold the rows.
int slots_for(const BlockNeeds& block) {
  if (block.residence != Residence::strips) return 1;
  const int in_one_warp = divide_up(block.n, 32);
  const int most = 48 / std::max(8, block.bytes());
  return in_one_warp <= most ? in_one_warp : block.type == Type::c128 ? 1 : 2;
}

Outline outline_of(const BlockNeeds& block, int warps, int sharers, bool on_chip) {
  const int slots = slots_for(block);
  const int leaders = block.panel_warps(slots);
  while (warps < leaders) warps *= 2;
  return {.warps = warps,
          .slots = slots,
          .look_ahead = leaders == 1 && warps > 1,
          .sharers = sharers,
          .on_chip = on_chip};
}

Outline outline_on_chip(const BlockNeeds& block) { return outline_of(block, block.warps(), 1, true); }

Outline outline_off_chip(const BlockNeeds& block, int sharers) {
  if (block.residence == Residence::strips) return outline_of(block, 16 / sharers, sharers, false);
  const bool wide = block.residence == Residence::whole || block.takes_rhs_in_turn();
  return outline_of(block, wide ? 8 : block.n <= 192 ? 1 : 4, 1, false);
}

// In the order of preference.
std::optional<BlockConfig> first_that_fits(const BlockNeeds& block, const Target& target) {
  // A single pass by stored factors reads each entry once, and gains from a copy only while copies overlap.
  const bool reads_once = block.residence == Residence::read_only && !block.takes_rhs_in_turn();
  if (!reads_once || block.matrix_bytes() <= 18'000) {
    if (auto config = configure(block, target, outline_on_chip(block))) return config;
  }
  for (const int sharers : {4, 2, 1}) {
    // Each strip reads all the factors before it, so narrow ones cost more than another block gains.
    const auto config = configure(block, target, outline_off_chip(block, sharers));
    if (config && (sharers == 1 || config->strip >= 32)) return config;
  }
  // Four columns of the largest matrix fit the 64 KiB of any card since Volta.
  return configure(block, target, outline_off_chip(block, 1), 4);
}

std::string block_members(const BlockNeeds& block, const BlockConfig& config, const BlockMemory& memory) {
  std::string text = dense_members(block, {}) + constant("int threads", config.threads) +
                     constant("int panel_width", config.panel_width) + constant("int strip", config.strip) +
                     constant("int ld", memory.ld) + constant("bool tensor_cores", config.tensor_cores);
  const bool in_strips = block.residence == Residence::strips;
  if (in_strips) text += constant("bool look_ahead", config.look_ahead) + constant("int slots", config.slots);
  if (block.forms_inverse) text += constant("int inverse_rows", config.inverse_rows);
  if (block.solves()) {
    text += constant("int rhs_width", config.rhs_width) +
            constant("bool carries_rhs", block.carries_rhs(config)) +
            constant("int rhs_column", memory.rhs_column);
    if (!block.many_rhs()) text += constant("int nrhs", block.nrhs);
  }
  if (in_strips && memory.workspace_bytes > 0)
    text += operand_struct("Home", {.name = {}, .layout = Layout::column_major(memory.workspace_ld)});
  return text + block.constants_for(config) + memory.regions.members;
}

}  // namespace

std::optional<BlockConfig> block_of_warps(const BlockNeeds& block, const Target& target, int warps,
                                          int sharers, bool on_chip) {
  const int slots = std::max(slots_for(block), divide_up(block.n, 32 * warps));
  return configure(block, target,
                   {.warps = warps,
                    .slots = slots,
                    .look_ahead = block.panel_warps(slots) == 1 && warps > 1,
                    .sharers = sharers,
                    .on_chip = on_chip});
}

Draft block_draft(const BlockNeeds& block, const BlockConfig& config) {
  const BlockMemory memory = plan_block_memory(block, config);
  const bool shares = block.shares_matrix();
  const BySystems sharing{.resident = shares,
                          .turn_columns = shares ? config.rhs_width : 0,
                          .slice_columns = !shares && block.may_slice() ? config.rhs_width : 0};
  return {.headers = {block.header},
          .function = fmt::format("{}_block", block.problem.operation().name),
          .members = block_members(block, config, memory),
          .entry = {.name = {},
                    .threads = config.threads,
                    .shared_bytes = memory.shared_bytes(),
                    .workspace_bytes = memory.workspace_bytes,
                    .sharing = sharing},
          .blocks = config.blocks};
}

Choice InBlock::choose(const Problem& problem, const Target& target) const {
  const auto block = needs(problem);
  const std::optional<BlockConfig> config = first_that_fits(*block, target);
  if (!config) {
    refuse("'{}' needs more shared memory than {} has: use {}", to_text(problem), target.name(),
           problem.operation().limit.instead);
  }
  const std::string why =
      fmt::format("A block works on each system, {} columns at a time. ", config->panel_width);
  if (config->strip == block->n) return {*config, why + "The matrix stays in shared memory."};
  if (block->residence == Residence::whole)
    return {*config, why + "The matrix is too large for shared memory, and goes to the workspace."};
  if (block->residence == Residence::read_only)
    return {*config, why + "It reads the factors where they lie."};
  return {*config, why + fmt::format("The matrix passes through shared memory in strips of {} columns.",
                                     config->strip)};
}

std::vector<Config> InBlock::candidates(const Problem& problem, const Target& target) const {
  const auto block = needs(problem);
  std::vector<Config> found;
  const int hopeless = block->takes_rhs_in_turn() ? 8 : 16;
  if (problem[field::algorithm] != algorithm() && block->rows <= hopeless) return found;
  const auto add = [&](const Outline& outline) {
    if (const auto config = configure(*block, target, outline)) found.emplace_back(*config);
  };
  const Outline usual = outline_on_chip(*block);
  for (const int warps : {usual.warps / 2, usual.warps, usual.warps * 2}) {
    if (warps == 0) continue;
    Outline outline = outline_of(*block, warps, 1, true);
    add(outline);
    outline.look_ahead = false;
    add(outline);
  }
  if (block->residence != Residence::read_only && target.blocks_that_fit(block->matrix_bytes()) > 3)
    return found;
  if (block->residence != Residence::strips) {
    for (const int warps : {1, 2, 4, 8}) add(outline_of(*block, warps, 1, false));
    return found;
  }
  for (const int sharers : {1, 2, 3, 4, 6}) {
    for (const int warps : {8, 16})
      add(outline_of(*block, static_cast<int>(std::bit_floor(1U * warps / sharers)), sharers, false));
  }
  return found;
}

Source InBlock::emit(const Problem& problem, const Config& config) const {
  const auto block = needs(problem);
  const auto& own = std::get<BlockConfig>(config);
  Draft draft = block_draft(*block, own);
  // The loads of the many blocks that fit at small orders already overlap.
  if (own.strip == block->n && (block->n > 32 || block->writes_factors())) add_prefetch(*block, draft);
  return write_source(problem, {draft});
}

}  // namespace shoal::generator
