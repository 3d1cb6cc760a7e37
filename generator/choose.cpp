#include <fmt/format.h>

#include "config.hpp"
#include "tiles.hpp"

namespace shoal::generator {

Choice choose(const Problem& problem, const Target& /*target*/) {
  Config config{.algorithm = problem.algorithm, .threads = 128};
  if (config.algorithm == Algorithm::automatic) {
    config.algorithm = data_registers(problem, 1) <= 100 ? Algorithm::unrolled : Algorithm::registers;
    if (problem.n <= 3 && !problem.has_pivots()) config.algorithm = Algorithm::cramer;
  }
  if (config.algorithm == Algorithm::registers) {
    config.lanes = 2;
    while (config.lanes < 32 && data_registers(problem, config.lanes) > 100) config.lanes *= 2;
  }
  while (config.threads > 32 && plan_tiles(problem, config).bytes > max_shared_bytes / 2) config.threads /= 2;
  if (plan_tiles(problem, config).bytes > max_shared_bytes) config.staging = Staging::vectors;
  return {config, fmt::format("It is the smallest team whose threads hold the system in {} registers each.",
                              data_registers(problem, config.lanes))};
}

}  // namespace shoal::generator
