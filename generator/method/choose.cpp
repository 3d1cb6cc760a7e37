// The choice of a configuration. Its thresholds come from timing the candidates on an H100
// (`shoal_bench --candidates`); they rest on the sizes of the register file and of a memory sector, which all
// supported cards share.
#include <algorithm>

#include <fmt/format.h>

#include "block/blocking.hpp"
#include "method/config.hpp"
#include "team/tiles.hpp"
#include "tiling.hpp"

namespace shoal::generator {
namespace {

using Kind = Layout::Kind;

bool interleaved(const Problem& problem) { return problem.a.kind() == Kind::interleaved; }

// Whether the rows of one column, which a team's lanes load together, are neighbours in memory.
bool lanes_coalesce(const Problem& problem) {
  return !interleaved(problem) && (problem.a.kind() == Kind::row_major) == (team_op(problem) != Op::none);
}

bool fits_one_thread(const Problem& problem) {
  if (problem.n > order_limit(Algorithm::unrolled, problem)) return false;
  // Its tile would hold both triangles of 32 systems.
  if (problem.family() == Family::cholesky && !interleaved(problem) && matrix_bytes(problem) > 128)
    return false;
  // One thread would gather its permuted b from as many lines as it has rows.
  if (!problem.has_info() && interleaved(problem) && problem.n > 4) return false;
  const int room = problem.type == Type::f32 || problem.family() != Family::lu ? 132 : 180;
  // A panel that passes by stored factors needs as much again for the diagonal, the rows' origins and
  // addresses.
  return data_registers(problem, 1) <= (has_many_rhs(problem) || !problem.has_info() ? room * 2 / 3 : room);
}

// A narrow team shares each shuffle among more systems, but picks the pivot row out of more slots.
bool lanes_suffice(const Problem& problem, int lanes) {
  const int rows = slots(problem, lanes);
  const int registers = data_registers(problem, lanes);
  // Without a search no row is picked. Two lanes would leave a larger matrix too few warps for its tiles.
  if (problem.family() == Family::cholesky)
    return lanes == 2 ? matrix_bytes(problem) <= 288 : registers <= (is_complex(problem.type) ? 170 : 190);
  if (problem.family() == Family::qr) return registers <= (lanes == 2 ? 100 : 150);
  if (!problem.has_info())
    return interleaved(problem) ? rows <= 4 && registers <= 136 : rows <= 2 && registers <= 112;
  return (rows <= 3 && registers <= 156) || (rows == 4 && registers <= (problem.rcond ? 136 : 72));
}

Choice choose_team(const Problem& problem) {
  Algorithm algorithm = problem.algorithm;
  std::string reason = "The algorithm was asked for. ";
  if (algorithm == Algorithm::automatic) {
    algorithm = Algorithm::registers;
    reason = "The system is too large to be quick in one thread. ";
    // Only a single float is too few bytes to hide the guards behind.
    if (problem.n <= order_limit(Algorithm::cramer, problem) && matrix_bytes(problem) > 4) {
      algorithm = Algorithm::cramer;
      reason =
          "No factors are kept, and to order 3 Cramer's rule with its guards measures no slower than LU. ";
    } else if (fits_one_thread(problem)) {
      algorithm = Algorithm::unrolled;
      reason = "The system fits one thread's registers, where it needs no shuffles. ";
    }
  }
  Config config{.algorithm = algorithm};
  if (algorithm == Algorithm::registers) {
    for (config.lanes = 2; config.lanes < 32 && !lanes_suffice(problem, config.lanes);) config.lanes *= 2;
    reason +=
        fmt::format("{} lanes are the fewest that leave room for enough warps, with {} of its rows in each. ",
                    config.lanes, slots(problem, config.lanes));
  }
  if (streams(problem)) {
    reason = "A warp holds the right-hand sides, and streams the factors past them. ";
  } else {
    reason += fmt::format("Its entries take {} registers a thread. ", data_registers(problem, config.lanes));
  }
  config.retires = gains_from_retiring(problem, config.lanes);
  config.steps_per_loop = steps_per_loop(problem, config);
  return {config, reason};
}

bool matrix_gains_from_staging(const Problem& problem, int lanes) {
  if (shares_matrix(problem) || streams(problem)) return false;
  if (problem.assembles() && problem.solves() && !problem.keep_factors) return false;
  // Each team stores the columns in an order of its own, and getri reads its factors by rows.
  if (problem.inverts())
    return problem.n > 1 &&
           (lanes <= 4 || !problem.factors() || !lanes_coalesce(problem) || problem.x != problem.a);
  if (interleaved(problem)) return lanes > 4 || (lanes > 1 && problem.writes_factors());
  // The L1 cache merges a thread's reads of a tiny matrix, but nothing merges its writes.
  if (lanes == 1 && problem.family() == Family::cholesky)
    return problem.n > 2 || (problem.n == 2 && problem.writes_factors());
  if (lanes == 1)
    return problem.rows() > 1 &&
           (problem.writes_factors() || problem.rows() > 3 || matrix_bytes(problem) > 72);
  if (!lanes_coalesce(problem)) return true;
  // These need no tile to work in, and without one more warps fit.
  if (problem.family() == Family::cholesky || problem.family() == Family::qr)
    return lanes <= 4 && matrix_bytes(problem) <= (problem.writes_factors() ? 2048 : 900);
  if (lanes <= 4) return true;
  return !problem.factors() && (lanes < 32 || is_complex(problem.type));
}

// Those that a team would not read and write in whole sectors.
bool vectors_gain_from_staging(const Problem& problem, int lanes) {
  if (streams(problem)) return false;
  if (lanes == 1) return problem.rows() > 1 && (problem.rows() > 3 || problem.nrhs > 1);
  const auto scattered = [&](const Layout& layout) {
    return (layout.kind() == Kind::interleaved && lanes > 4) ||
           (layout.kind() == Kind::row_major && problem.nrhs > 1);
  };
  return scattered(problem.b) || scattered(problem.x);
}

int best_threads(const Problem& problem, const Config& config) {
  // A block of one warp lets the compiler spend registers on more loads in flight.
  if (streams(problem)) return 32;
  // Enough systems to fill a line of each of an interleaved matrix's entries.
  if (interleaved(problem)) return std::clamp(128 / element_bytes(problem.type) * config.lanes, 128, 256);
  if (matrix_bytes(problem) <= 128) return 128;
  if (problem.family() == Family::cholesky && config.lanes == 2) return 64;
  // Small blocks wait for fewer copies at their barriers, and pack shared memory more tightly.
  return config.lanes == 1 || problem.has_info() ? 32 : 64;
}

// The last order at which lanes beat a block that has the FP64 tensor cores. Those gain most on many columns.
int last_order_before_tensor_cores(const Problem& problem) {
  const bool complex = is_complex(problem.type);
  if (shares_matrix(problem)) return 12;
  if (!has_many_rhs(problem))
    return !problem.factors() ? 32 : complex ? 18 : problem.writes_factors() ? 28 : 30;
  return problem.factors() ? (complex ? 13 : 20) : (complex ? 11 : 16);
}

bool needs_block(const Problem& problem, const Target& target) {
  if (problem.algorithm != Algorithm::automatic) return problem.algorithm == Algorithm::block;
  if (problem.n > order_limit(Algorithm::registers, problem)) return true;
  // A whole warp would shuffle every entry for a single system.
  if (problem.family() == Family::cholesky) return problem.n > 32 && !lanes_suffice(problem, 16);
  if (problem.family() == Family::qr || problem.inverts()) return false;
  if (problem.n <= 32) {
    // A block reads one system at a time, which would waste most of each interleaved sector.
    return target.has_fp64_tensor_cores() && real_bytes(problem.type) == 8 && !any_interleaved(problem) &&
           problem.n > last_order_before_tensor_cores(problem);
  }
  // A warp streams stored factors well only if it reads them once, and along their columns.
  return !lanes_coalesce(problem) || takes_sides_in_turn(problem);
}

}  // namespace

Choice choose(const Problem& problem, const Target& target) {
  if (problem.multiplies()) return choose_tiling(problem, target);
  if (problem.n == 0)
    return {{.staging = Staging::none}, "There is no matrix, and a thread writes each answer."};
  if (problem.side == Side::right) return choose(from_the_left(problem), target);
  if (needs_block(problem, target)) return choose_blocking(problem, target);
  auto [config, reason] = choose_team(problem);
  if (matrix_gains_from_staging(problem, config.lanes)) {
    config.staging = Staging::all;
    reason += "The operands are staged through shared memory, so that accesses to global memory coalesce.";
  } else {
    config.staging = vectors_gain_from_staging(problem, config.lanes) ? Staging::vectors : Staging::none;
    reason += problem.assembles() ? "The matrix is assembled in the registers."
                                  : "The matrix is read in place, as staging it would gain nothing.";
  }
  config.threads = best_threads(problem, config);
  while (config.threads > 32 && plan_tiles(problem, config).bytes > max_shared_bytes) config.threads /= 2;
  if (plan_tiles(problem, config).bytes > max_shared_bytes) config.staging = Staging::none;
  return {config, reason};
}

}  // namespace shoal::generator
