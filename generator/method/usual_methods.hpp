// The three methods that most families have.
#pragma once

#include <memory>

#include "block/in_block.hpp"
#include "team/in_team.hpp"

namespace shoal::generator {

template <class Needs, class Own>
std::unique_ptr<Needs> make_needs(const Problem& problem) {
  return std::make_unique<Own>(problem);
}

/// Team derives from TeamNeeds, and is made from a problem.
template <class Team>
struct TeamMethods {
  static constexpr InTeam in_thread{Algorithm::unrolled, make_needs<TeamNeeds, Team>};
  static constexpr InTeam in_lanes{Algorithm::registers, make_needs<TeamNeeds, Team>};
};

/// Block derives from BlockNeeds.
template <class Team, class Block>
class UsualMethods {
  static constexpr InBlock in_block{make_needs<BlockNeeds, Block>};

 public:
  /// For Operation::methods.
  static constexpr const Method* all[] = {&TeamMethods<Team>::in_thread, &TeamMethods<Team>::in_lanes,
                                          &in_block};
};

}  // namespace shoal::generator
