// The method of templates/spectral/in_groups.cuh, for the families that reduce a matrix to a band and then
// rotate that to a diagonal. Users know it as Algorithm::block.
#pragma once

#include <string>

#include "dense/dense.hpp"
#include "method/method.hpp"

namespace shoal::generator {

/// What a family tells the planner of groups about one of its problems.
struct GroupNeeds : Dense {
  std::string header;  // that has a function named after the operation, with _block added
  bool two_sided;      // whether rows have reflections of their own
  bool vectors;

  /// The bases that it keeps.
  [[nodiscard]] int sides() const { return !vectors ? 0 : two_sided ? 2 : 1; }
};

/// The parameters of its OwnConfig.
struct Grouping {
  int threads = 32;
  int down = 1;  // and across: the threads of a grid
  int across = 1;
  int stage = 1;  // the steps of a reduction that share their instructions
  bool in_registers = true;
  int near_columns = 0;  // of a patch that is not in registers, which lie in shared memory
  bool reflections_on_chip = true;
  int group = 1;   // a multiple of the grids of a block
  int copies = 1;  // the lanes that iterate on each band
  int log_chunks = 0;
  int ring_chunks = 0;
  int registers = 255;  // that a thread may have
};

Config config_of(const Grouping& grouping);

class InGroups final : public Method {
 public:
  using Describe = GroupNeeds (*)(const Problem&);

  constexpr explicit InGroups(Describe describe) : Method(Algorithm::block), describe_(describe) {}

  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;

 private:
  Describe describe_;
};

}  // namespace shoal::generator
