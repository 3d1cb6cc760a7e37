// The three methods that most families have.
#pragma once

#include <memory>

#include "block/in_block.hpp"
#include "team/in_team.hpp"

namespace shoal::generator {

/// Team derives from TeamNeeds and Block from BlockNeeds. Each is made from a problem.
template <class Team, class Block>
class UsualMethods {
  template <class Needs, class Own>
  static std::unique_ptr<Needs> describe(const Problem& problem) {
    return std::make_unique<Own>(problem);
  }

  static constexpr InTeam in_thread{Algorithm::unrolled, describe<TeamNeeds, Team>};
  static constexpr InTeam in_lanes{Algorithm::registers, describe<TeamNeeds, Team>};
  static constexpr InBlock in_block{describe<BlockNeeds, Block>};

 public:
  /// For Operation::methods.
  static constexpr const Method* all[] = {&in_thread, &in_lanes, &in_block};
};

}  // namespace shoal::generator
