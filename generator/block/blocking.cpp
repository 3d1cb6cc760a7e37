#include "block/blocking.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "problem/text.hpp"
#include "refuse.hpp"
#include "rounding.hpp"

namespace shoal::generator {
namespace {

int order(const Problem& problem) { return static_cast<int>(problem.n); }

// Whether the block works on the matrix as a whole, in the workspace if it does not fit on chip.
bool resides(const Problem& problem) { return problem.has_info() && !problem.factors_by_lu(); }

// At most `most`, evened out.
int inverse_rows(const Problem& problem, int most, int rank) {
  if (!problem.forms_inverse()) return 0;
  return round_up(divide_up(order(problem), divide_up(order(problem), most)), rank);
}

int panel_warps(const Problem& problem, const Blocking& blocking) {
  return divide_up(order(problem), 32 * blocking.slots);
}

// What the rest of a configuration follows from.
struct Outline {
  int warps = 1;
  int slots = 1;
  bool look_ahead = false;
  int sharers = 1;  // the blocks that must fit a multiprocessor together
  bool on_chip = true;
};

// Shared memory alone should limit the blocks of a multiprocessor, unless that leaves too few registers.
int wanted_blocks(const Problem& problem, const Config& config, const Target& target) {
  const int words = element_bytes(problem.type) / 4;
  const int slots = problem.factors_by_lu() ? config.blocking.slots : 1;
  // A warp has a reflector, and a column before and after it.
  const int entries = problem.family() == Family::qr ? 3 * divide_up(static_cast<int>(problem.m), 32) + 8
                                                     : (slots + 1) * config.blocking.rank;
  const int registers = round_up(32 + std::max(entries, 16) * words, 8);
  const int by_memory = target.blocks_that_fit(plan_block_memory(problem, config).bytes);
  return std::clamp(std::min(by_memory, 65536 / (registers * config.threads)), 1, 32);
}

// The widest strips that fit, evened out.
void narrow_strips(const Problem& problem, Config& config, const auto& fits) {
  Blocking& blocking = config.blocking;
  const int n = order(problem);
  for (blocking.strip = (n - 1) / blocking.rank * blocking.rank; blocking.strip > blocking.rank && !fits();)
    blocking.strip -= blocking.rank;
  if (blocking.strip > 0)
    blocking.strip = round_up(divide_up(n, divide_up(n, blocking.strip)), blocking.rank);
}

std::optional<Config> configure(const Problem& problem, const Target& target, const Outline& outline,
                                int rank = 8) {
  const int n = order(problem);
  Config config{.algorithm = Algorithm::block, .lanes = 32 * outline.warps, .threads = 32 * outline.warps};
  Blocking& blocking = config.blocking;
  blocking = {
      .rank = rank, .slots = problem.factors_by_lu() ? outline.slots : 1, .strip = outline.on_chip ? n : 0};
  blocking.look_ahead = outline.look_ahead && problem.factors() && problem.family() != Family::qr;
  if (problem.factors_by_lu() && panel_warps(problem, blocking) > outline.warps) return {};
  const bool several_lead = problem.factors_by_lu() && panel_warps(problem, blocking) > 1;
  if (blocking.look_ahead && (several_lead || outline.warps == 1)) return {};
  blocking.tensor_cores =
      real_bytes(problem.type) == 8 && target.has_fp64_tensor_cores() && rank == 8 &&
      (takes_sides_in_turn(problem) || (problem.has_info() && problem.family() != Family::qr));

  const auto fits = [&] {
    return target.blocks_that_fit(plan_block_memory(problem, config).bytes) >= outline.sharers;
  };
  blocking.panel = !problem.solves() ? 0 : takes_sides_in_turn(problem) ? 32 : panel_width(problem);
  const int narrowest = outline.on_chip ? 16 : rank;
  blocking.inverse_rows = inverse_rows(problem, 32, rank);
  for (int most = 16; most >= narrowest && !fits(); most /= 2) {
    blocking.panel = std::min(blocking.panel, most);
    blocking.inverse_rows = inverse_rows(problem, most, rank);
  }
  if (!outline.on_chip && problem.factors_by_lu()) {
    narrow_strips(problem, config, fits);
    if (blocking.strip == 0) return {};
  }
  if (!fits()) return {};
  blocking.blocks = wanted_blocks(problem, config, target);
  return config;
}

// One warp factors a panel with no barrier, if its registers hold the rows.
int slots_for(const Problem& problem) {
  const int in_one_warp = divide_up(order(problem), 32);
  const int most = 48 / std::max(8, element_bytes(problem.type));
  return in_one_warp <= most ? in_one_warp : problem.type == Type::c128 ? 1 : 2;
}

Outline outline_of(const Problem& problem, int warps, int sharers, bool on_chip) {
  const int slots = slots_for(problem);
  const int leaders = problem.factors_by_lu() ? divide_up(order(problem), 32 * slots) : 1;
  while (warps < leaders) warps *= 2;
  return {.warps = warps,
          .slots = slots,
          .look_ahead = leaders == 1 && warps > 1,
          .sharers = sharers,
          .on_chip = on_chip};
}

// The panels are a chain that only other systems can overlap, so the fewer of those fit, the more warps each
// needs.
Outline outline_on_chip(const Problem& problem) {
  const int bytes = matrix_bytes(problem);
  // Its warps take a column each.
  if (problem.family() == Family::qr)
    return outline_of(problem, bytes <= 8'000 ? 2 : bytes <= 40'000 ? 4 : 8, 1, true);
  const bool one = problem.n <= (real_bytes(problem.type) == 8 ? 42 : 64);
  const bool two = problem.n <= 72 && bytes <= 50'000;
  return outline_of(problem, one ? 1 : two ? 2 : bytes <= 80'000 ? 4 : 8, 1, true);
}

Outline outline_in_strips(const Problem& problem, int sharers) {
  if (resides(problem)) return outline_of(problem, 8, 1, false);
  if (!problem.factors_by_lu())
    return outline_of(problem, takes_sides_in_turn(problem) ? 8 : problem.n <= 192 ? 1 : 4, 1, false);
  return outline_of(problem, 16 / sharers, sharers, false);
}

// In the order of preference.
std::optional<Config> first_that_fits(const Problem& problem, const Target& target) {
  // A single pass by stored factors reads each entry once, and gains from a copy only while copies overlap.
  const bool reads_once = !problem.has_info() && !takes_sides_in_turn(problem);
  if (!reads_once || matrix_bytes(problem) <= 18'000) {
    if (auto config = configure(problem, target, outline_on_chip(problem))) return config;
  }
  for (const int sharers : {4, 2, 1}) {
    // Each strip reads all the factors before it, so narrow ones cost more than another block gains.
    const auto config = configure(problem, target, outline_in_strips(problem, sharers));
    if (config && (sharers == 1 || config->blocking.strip >= 32)) return config;
  }
  // Four columns of the largest matrix fit the 64 KiB of any card since Volta.
  return configure(problem, target, outline_in_strips(problem, 1), 4);
}

// The sizes of the structs in templates/, which check that they fit.
int divisor_bytes(const Problem& problem) { return element_bytes(problem.type) + real_bytes(problem.type); }

int factor_notes_bytes(const Problem& problem, const Blocking& blocking, bool sweeps) {
  const int n = order(problem);
  const int bytes = element_bytes(problem.type);
  const int divisor = divisor_bytes(problem);
  if (problem.family() == Family::cholesky) return round_up(n * real_bytes(problem.type) + 8, 16);
  if (problem.family() == Family::qr) return round_up(n * (bytes + divisor + 2) + 4 + 32 + 64, 16);
  if (!problem.factors()) return problem.inverts() ? 0 : round_up(n * (divisor + 4), 16);
  const int bids = 2 * panel_warps(problem, blocking) * round_up(blocking.rank * bytes + divisor + 4, 16);
  const int exchanges = 2 * round_up(n, blocking.rank) * 4;
  const int origins = problem.operation == Operation::det ? round_up(4 * n, 16) : 0;
  return round_up(bids + exchanges + (sweeps ? n : 1) * divisor + 4, 16) + origins;
}

int inverse_notes_bytes(const Problem& problem, const Config& config) {
  const int norms = config.threads / 32 * real_bytes(problem.type);
  return round_up(order(problem) * (divisor_bytes(problem) + 4) + norms + 4, 16);
}

}  // namespace

BlockMemory plan_block_memory(const Problem& problem, const Config& config) {
  const Blocking& blocking = config.blocking;
  const int n = order(problem);
  const int bytes = element_bytes(problem.type);
  const bool on_chip = blocking.strip == n;

  BlockMemory memory{.sweeps = problem.solves() && (!on_chip || takes_sides_in_turn(problem)),
                     .ld = static_cast<int>(problem.rows()) | 1};
  const int beside = std::max(blocking.panel, blocking.inverse_rows);
  const int columns = on_chip ? n + beside : std::max(blocking.strip, beside);
  memory.notes_offset = round_up(columns * memory.ld * bytes, 16);
  memory.notes_bytes = factor_notes_bytes(problem, blocking, memory.sweeps);
  memory.inverse_notes_offset = memory.notes_offset + memory.notes_bytes;
  if (problem.forms_inverse()) memory.notes_bytes += inverse_notes_bytes(problem, config);
  memory.exponents_offset = memory.notes_offset + memory.notes_bytes;
  memory.bytes = memory.exponents_offset + (problem.equilibrate ? round_up(4 * n, 16) : 0);
  if (!on_chip && (resides(problem) || problem.drops_factors())) {
    memory.workspace_ld = resides(problem) ? memory.ld : round_up(n, 16);
    memory.workspace_bytes = std::int64_t{memory.workspace_ld} * n * bytes;
  }
  return memory;
}

Choice choose_blocking(const Problem& problem, const Target& target) {
  const std::optional<Config> found = first_that_fits(problem, target);
  if (!found)
    refuse("'{}' needs more shared memory than {} has: use cuSOLVER", to_text(problem), target.name());
  const Config& config = *found;
  const Blocking& blocking = config.blocking;
  std::string reason = fmt::format("A block works on each system, {} columns at a time. ", blocking.rank);
  if (blocking.strip == problem.n) return {config, reason + "The matrix stays in shared memory."};
  if (resides(problem))
    return {config, reason + "The matrix is too large for shared memory, and goes to the workspace."};
  if (blocking.strip == 0) return {config, reason + "It reads the factors where they lie."};
  return {config, reason + fmt::format("The matrix passes through shared memory in strips of {} columns.",
                                       blocking.strip)};
}

std::vector<Config> blocking_candidates(const Problem& problem, const Target& target) {
  std::vector<Config> found;
  const auto add = [&](const Outline& outline) {
    if (const auto config = configure(problem, target, outline)) found.push_back(*config);
  };
  const Outline usual = outline_on_chip(problem);
  for (const int warps : {usual.warps / 2, usual.warps, usual.warps * 2}) {
    if (warps == 0) continue;
    Outline outline = outline_of(problem, warps, 1, true);
    add(outline);
    outline.look_ahead = false;
    add(outline);
  }
  if (!problem.factors_by_lu()) {
    if (resides(problem) && target.blocks_that_fit(matrix_bytes(problem)) > 3) return found;
    for (const int warps : {1, 2, 4, 8}) add(outline_of(problem, warps, 1, false));
  } else if (target.blocks_that_fit(matrix_bytes(problem)) <= 3) {
    for (const int sharers : {1, 2, 3, 4, 6}) {
      for (const int warps : {8, 16})
        add(outline_of(problem, static_cast<int>(std::bit_floor(1U * warps / sharers)), sharers, false));
    }
  }
  return found;
}

}  // namespace shoal::generator
