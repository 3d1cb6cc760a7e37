#include "method/config.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "block/blocking.hpp"
#include "problem/text.hpp"
#include "rounding.hpp"
#include "team/tiles.hpp"
#include "tiling.hpp"

namespace shoal::generator {
namespace {

bool allowed(const Problem& problem, Algorithm algorithm) {
  return (problem.algorithm == Algorithm::automatic || problem.algorithm == algorithm) &&
         problem.n <= order_limit(algorithm, problem);
}

// Only a search for pivots runs in a loop, or passes rows through shared memory.
bool searches(const Problem& problem) { return problem.factors_by_lu() && problem.exchanges_rows(); }

std::vector<Config> teams(const Problem& problem) {
  std::vector<Config> found;
  for (const Algorithm algorithm : {Algorithm::cramer, Algorithm::unrolled}) {
    if (allowed(problem, algorithm)) found.push_back({.algorithm = algorithm});
  }
  if (!allowed(problem, Algorithm::registers)) return found;
  if (streams(problem)) return {{.algorithm = Algorithm::registers, .lanes = 32}};
  const int widest =
      std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(problem.rows()))), 2, 32);
  for (int lanes = 2; lanes <= widest; lanes *= 2) {
    if (lanes < widest && data_registers(problem, lanes) > 200) continue;
    found.push_back({.algorithm = Algorithm::registers, .lanes = lanes});
    // A wider team would only shuffle more.
    if (data_registers(problem, lanes) <= 40) break;
  }
  // A few lanes more than a power of two may save a slot, and still leave a warp more systems than the next.
  // Keeping L writes each entry twice, and a warp's spare lanes would race with those that they double.
  if (problem.operation != Operation::gesv || !searches(problem) || problem.keep_factors || problem.rcond ||
      takes_sides_in_turn(problem))
    return found;
  for (const auto& [lanes, narrower] : {std::pair{5, 4}, {6, 5}, {10, 8}}) {
    const int rows = slots(problem, lanes);
    if (problem.n > 8 && rows <= 3 && rows < slots(problem, narrower) &&
        data_registers(problem, lanes) <= 200)
      found.push_back({.algorithm = Algorithm::registers, .lanes = lanes});
  }
  return found;
}

// The size of the code is only estimated, so the lengths of loop on either side may fit the cache better.
std::vector<Config> other_eliminations(const Problem& problem, const Config& usual) {
  std::vector<Config> found;
  if (usual.retires) {
    Config& plain = found.emplace_back(usual);
    plain.retires = false;
    plain.steps_per_loop = steps_per_loop(problem, plain);
  }
  if (usual.lanes == 1 || !searches(problem) || problem.n <= 12) return found;
  for (const int steps : {usual.steps_per_loop - 1, usual.steps_per_loop + 1}) {
    if (steps > 0) found.emplace_back(usual).steps_per_loop = steps;
  }
  return found;
}

// Large blocks serve only to fill the lines of an interleaved operand, or to cut the count of tiny blocks.
int most_threads(const Problem& problem) {
  if (streams(problem)) return 128;
  return problem.rows() <= 8 || any_interleaved(problem) ? 256 : 64;
}

}  // namespace

int data_registers(const Problem& problem, int lanes) {
  const int n = static_cast<int>(problem.n);
  const int rows = slots(problem, lanes);
  int entries = rows * (problem.solves() ? panel_width(problem) : 0);
  for (int r = 0; r < rows; ++r)
    entries += problem.family() == Family::cholesky ? std::min(n, (r + 1) * lanes) : n;
  // Factors that have yet to meet their right-hand sides stay beside the inverse.
  if (problem.rcond && takes_sides_in_turn(problem)) entries += rows * n;
  return entries * element_bytes(problem.type) / 4;
}

int slots(const Problem& problem, int lanes) { return divide_up(static_cast<int>(problem.rows()), lanes); }

bool gains_from_retiring(const Problem& problem, int lanes) {
  // A narrower team gives up its slots too soon after one another to repay the trips through shared memory.
  return searches(problem) && lanes > 8 && slots(problem, lanes) > 1;
}

bool prefetches(const Problem& problem, const Config& config) {
  const Layout::Kind kind = problem.a.kind();
  const bool packed =
      (kind == Layout::Kind::column_major || kind == Layout::Kind::row_major || problem.mixed) &&
      !problem.a.ld();
  if (problem.assembles() || problem.masked || pads(problem)) return false;
  if (!packed || !problem.factors() || has_many_rhs(problem) || problem.rows() <= 12) return false;
  // It would fetch the other triangle too.
  if (problem.family() == Family::cholesky) return false;
  // Staged copies already overlap, and so do the loads of the many blocks that fit at small orders.
  if (config.algorithm != Algorithm::block) return config.staging != Staging::all;
  return config.blocking.strip == problem.n && (problem.n > 32 || problem.writes_factors());
}

int steps_per_loop(const Problem& problem, const Config& config) {
  const int lanes = config.lanes;
  if (streams(problem)) return slots(problem, lanes) * element_bytes(problem.type) <= 32 ? 8 : 4;
  if (lanes == 1 || !searches(problem)) return 1;
  // Past about 32 KiB of code, fetching instructions holds a multiprocessor to half of its rate.
  constexpr int cached_instructions = 1400;
  const int for_entry = element_bytes(problem.type) / 4 + (is_complex(problem.type) ? 4 : 1);
  int unrolled = 0;
  for (int left = 1; left <= problem.n; ++left) {
    const int rows = config.retires ? divide_up(left, lanes) : slots(problem, lanes);
    unrolled += rows * (left * for_entry + 9) + 12;
  }
  return std::min(4, divide_up(unrolled, cached_instructions));
}

std::vector<Config> candidates(const Problem& problem, const Target& target) {
  if (problem.side == Side::right) return candidates(from_the_left(problem), target);
  std::vector<Config> found{choose(problem, target).config};
  const auto add = [&found](const Config& config) {
    if (std::ranges::find(found, config) == found.end()) found.push_back(config);
  };
  if (problem.n == 0) return found;
  if (problem.multiplies()) {
    std::ranges::for_each(tiling_candidates(problem, target), add);
    return found;
  }
  for (Config config : teams(problem)) {
    config.retires = gains_from_retiring(problem, config.lanes);
    config.steps_per_loop = steps_per_loop(problem, config);
    for (const Staging staging : {Staging::none, Staging::vectors, Staging::all}) {
      for (const int threads : {32, 64, 128, 256}) {
        config.staging = staging;
        config.threads = threads;
        if (threads > most_threads(problem) || (streams(problem) && staging != Staging::none)) continue;
        if (plan_tiles(problem, config).bytes > max_shared_bytes) continue;
        add(config);
        if (threads == 32 && staging != Staging::vectors)
          std::ranges::for_each(other_eliminations(problem, config), add);
      }
    }
  }
  const int hopeless = takes_sides_in_turn(problem) ? 8 : 16;
  if (problem.algorithm == Algorithm::block ||
      (problem.algorithm == Algorithm::automatic && problem.rows() > hopeless)) {
    for (const Config& config : blocking_candidates(problem, target)) add(config);
  }
  return found;
}

std::string to_text(const Config& config) {
  if (const Blocking& blocking = config.blocking; config.algorithm == Algorithm::block) {
    return fmt::format("block threads={} rank={} slots={} strip={}{}{}", config.threads, blocking.rank,
                       blocking.slots, blocking.strip, blocking.look_ahead ? " look_ahead" : "",
                       blocking.tensor_cores ? " tensor_cores" : "");
  }
  if (const Tiling& tiling = config.tiling; config.algorithm == Algorithm::tiled) {
    return fmt::format("tiled lanes={}x{}x{} patch={}x{}x{} depth={} stages={}{}{}{}{}", tiling.systems.lanes,
                       tiling.rows.lanes, tiling.columns.lanes, tiling.systems.patch, tiling.rows.patch,
                       tiling.columns.patch, tiling.depth, tiling.stages, tiling.keeps_a ? " keeps_a" : "",
                       tiling.keeps_b ? " keeps_b" : "", tiling.spares_l1 ? " spares_l1" : "",
                       tiling.tensor_cores ? " tensor_cores" : "");
  }
  constexpr std::string_view stagings[] = {"none", "vectors", "all"};
  return fmt::format(
      "{} lanes={} threads={} staging={}{}{}", name(config.algorithm), config.lanes, config.threads,
      stagings[static_cast<int>(config.staging)],
      config.steps_per_loop == 1 ? "" : fmt::format(" steps_per_loop={}", config.steps_per_loop),
      config.retires ? " retires" : "");
}

}  // namespace shoal::generator
