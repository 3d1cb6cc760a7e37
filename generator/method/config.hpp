// How a problem is mapped to threads, and the choice among the ways.
#pragma once

#include <any>
#include <string>
#include <variant>
#include <vector>

#include "problem/problem.hpp"
#include "target.hpp"

namespace shoal::generator {

/// What every configuration says.
struct Mapping {
  Algorithm algorithm = Algorithm::automatic;
  int lanes = 1;    // threads that hold one system
  int threads = 0;  // in a block
  int systems = 1;  // in a block

  friend bool operator==(const Mapping&, const Mapping&) = default;
};

/// Which operands pass through shared memory on their way between global memory and registers.
enum class Staging { none, vectors, all };

/// A system in the registers of a thread or of some lanes.
struct TeamConfig {
  Algorithm algorithm = Algorithm::unrolled;
  int lanes = 1;
  int threads = 64;
  Staging staging = Staging::all;
  int steps_per_loop = 1;  // of an elimination across lanes, which share their instructions
  bool retires = false;    // whether its finished rows give up their slots

  [[nodiscard]] int systems_per_block() const {
    return 32 % lanes == 0 ? threads / lanes : threads / 32 * (32 / lanes);
  }

  friend bool operator==(const TeamConfig&, const TeamConfig&) = default;
};

/// A system to each block.
struct BlockConfig {
  int threads = 0;
  int panel_width = 0;  // `rank` in tuning files
  int slots = 0;        // a panel's rows in each thread
  int strip = 0;        // the columns of A that are on chip at once: all, some or none
  int rhs_width = 0;    // the right-hand sides that are on chip at once
  bool look_ahead = false;
  bool tensor_cores = false;
  int inverse_rows = 0;  // that are worked out at once
  int blocks = 0;        // that a multiprocessor's registers must hold

  friend bool operator==(const BlockConfig&, const BlockConfig&) = default;
};

/// That of a method which a family writes for itself.
struct OwnConfig {
  Mapping mapping;
  std::string text;  // for tuning files; it must tell the method's candidates apart
  std::any parameters;

  friend bool operator==(const OwnConfig& left, const OwnConfig& right) { return left.text == right.text; }
};

using Config = std::variant<TeamConfig, BlockConfig, OwnConfig>;

Mapping mapping_of(const Config& config);

/// Such as "registers lanes=8 threads=64 staging=all".
std::string to_text(const Config& config);

struct Choice {
  Config config;
  std::string reason;  // sentences for `shoal explain`
};

/// The configuration that `plan` uses. Depends on nothing but its arguments. Needs a problem from work_of.
Choice choose(const Problem& problem, const Target& target);

/// Every configuration worth timing for the problem, the chosen one first.
std::vector<Config> candidates(const Problem& problem, const Target& target);

/// The largest n that an algorithm takes for the problem's other fields; 0 if it takes none.
int order_limit(Algorithm algorithm, const Problem& problem);

}  // namespace shoal::generator
