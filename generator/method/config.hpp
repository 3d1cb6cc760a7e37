// How a problem is mapped to threads, and the choice among the ways.
#pragma once

#include <string>
#include <vector>

#include "problem/problem.hpp"
#include "target.hpp"

namespace shoal::generator {

/// Which operands pass through shared memory on their way between global memory and registers.
enum class Staging { none, vectors, all };

/// The parameters of Algorithm::block.
struct Blocking {
  int rank = 0;   // the columns of a panel
  int slots = 0;  // a panel's rows in each thread
  int strip = 0;  // the columns of A that are on chip at once: all, some or none
  int panel = 0;  // the right-hand sides that are on chip at once
  bool look_ahead = false;
  bool tensor_cores = false;
  int inverse_rows = 0;  // that are worked out at once
  int blocks = 0;        // that a multiprocessor's registers must hold

  friend bool operator==(const Blocking&, const Blocking&) = default;
};

/// One of the three indices of a tile of C.
struct Axis {
  int lanes = 1;  // the threads along it
  int patch = 1;  // the places along it that each of them has

  [[nodiscard]] int tile() const { return lanes * patch; }

  friend bool operator==(const Axis&, const Axis&) = default;
};

/// The parameters of Algorithm::tiled.
struct Tiling {
  Axis systems;
  Axis rows;
  Axis columns;
  int depth = 0;         // the terms of the sums that are on chip at once
  bool keeps_a = false;  // a shared operand stays on chip, with all of its terms
  bool keeps_b = false;
  int stages = 1;          // copies of the other tiles, which take turns
  bool spares_l1 = false;  // see sparing_percent
  bool tensor_cores = false;
  int blocks = 0;  // that a multiprocessor's registers must hold

  [[nodiscard]] int workers() const { return systems.lanes * rows.lanes * columns.lanes; }

  friend bool operator==(const Tiling&, const Tiling&) = default;
};

struct Config {
  Algorithm algorithm = Algorithm::unrolled;
  int lanes = 1;     // threads that hold one system
  int threads = 64;  // in a block
  Staging staging = Staging::all;
  int steps_per_loop = 1;  // of an elimination across lanes, or of a sum, which share their instructions
  bool retires = false;    // whether its finished rows give up their slots
  Blocking blocking = {};
  Tiling tiling = {};

  [[nodiscard]] int systems_per_block() const {
    if (algorithm == Algorithm::tiled) return tiling.systems.tile();
    return lanes > 32 || 32 % lanes == 0 ? threads / lanes : threads / 32 * (32 / lanes);
  }

  friend bool operator==(const Config&, const Config&) = default;
};

struct Choice {
  Config config;
  std::string reason;  // sentences for `shoal explain`
};

/// The configuration that `plan` uses. Depends on nothing but its arguments. Needs a problem from work_of.
Choice choose(const Problem& problem, const Target& target);

/// Every configuration worth timing for the problem, the chosen one first.
std::vector<Config> candidates(const Problem& problem, const Target& target);

/// The rows that each thread of a team holds.
int slots(const Problem& problem, int lanes);

/// The fewest that keep the elimination's code within the instruction cache. For a getrs that streams its
/// factors, the columns that it loads together.
int steps_per_loop(const Problem& problem, const Config& config);

/// Whether a team has slots that are worth giving up.
bool gains_from_retiring(const Problem& problem, int lanes);

/// Whether each block asks the L2 cache for a later one's systems.
bool prefetches(const Problem& problem, const Config& config);

/// The registers that a system's entries take in each thread of a team.
int data_registers(const Problem& problem, int lanes);

/// Such as "registers lanes=8 threads=64 staging=all".
std::string to_text(const Config& config);

}  // namespace shoal::generator
