// The method `left-looking`: a warp factors an f64 system in the accumulators of its tensor cores, and keeps
// what it has finished in shared memory.
#pragma once

#include <string>

#include "block/regions.hpp"
#include "dense/dense.hpp"
#include "method/method.hpp"

namespace shoal::generator {

/// What a family tells the planner about one of its problems.
struct WarpNeeds {
  Dense dense;
  bool serves = true;      // with these options
  int least_order = 0;     // at which it beats the methods after it
  int least_resident = 2;  // systems on a multiprocessor, for the same
  int registers = 0;
  std::string header;  // it has the function FAMILY_left_looking
  std::string constants;
  RegionPlan regions;
  int most_systems = 1;  // in a block, if they copy their operands together
};

class InOneWarp final : public Method {
 public:
  constexpr explicit InOneWarp(WarpNeeds (*needs)(const Problem&))
      : Method(Algorithm::left_looking), needs_(needs) {}

  [[nodiscard]] int limit(const Problem& problem) const override;
  [[nodiscard]] bool prefers(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;

 private:
  WarpNeeds (*needs_)(const Problem&);
};

}  // namespace shoal::generator
