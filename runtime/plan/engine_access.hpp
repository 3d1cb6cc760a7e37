// What Shoal's own tools and tests may ask of an engine beyond the public API.
#pragma once

#include <cstdint>

#include <shoal/engine.hpp>

#include "emit/emit.hpp"
#include "method/config.hpp"
#include "problem/problem.hpp"
#include "target.hpp"

namespace shoal::detail {

struct Hooks {
  std::int64_t max_blocks = INT32_MAX;  // a larger batch is cut into several launches
  bool reverse_threads = false;         // the host back end runs a block's threads last to first
};

struct EngineAccess {
  static Engine make(const EngineOptions& options, const Hooks& hooks);
  static Plan plan(const Engine& engine, const generator::Problem& problem);
  /// With a configuration from `candidates` instead of the chosen one.
  static Plan plan(const Engine& engine, const generator::Problem& problem, const generator::Config& config);
  /// With another kernel that takes the same arguments and grid.
  static Plan plan(const Engine& engine, const generator::Problem& problem, const generator::Config& config,
                   const generator::Source& source);
  static Plan plan(const Engine& engine, const generator::Problem& problem, const MixedBatch& batch);
  /// The architecture that the engine chooses kernels for.
  static generator::Target target(const Engine& engine);
  static const EngineState& state(const Engine& engine);
};

}  // namespace shoal::detail
