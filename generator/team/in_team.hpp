// The methods that hold a system in registers: of one thread, or of some lanes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "method/method.hpp"
#include "team/needs.hpp"
#include "team/tiles.hpp"

namespace shoal::generator {

/// Algorithm::registers has lanes, and any other one thread.
class InTeam : public Method {
 public:
  using Describe = std::unique_ptr<TeamNeeds> (*)(const Problem&);

  constexpr InTeam(Algorithm algorithm, Describe describe) : Method(algorithm), needs(describe) {}

  [[nodiscard]] int limit(const Problem& problem) const override;
  [[nodiscard]] bool prefers(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;

  Describe needs;

 protected:
  /// A sentence on why it prefers a problem.
  [[nodiscard]] virtual std::string_view reason() const;
};

/// The constants and layouts that describe a team's work to the templates.
std::string team_members(const TeamNeeds& needs, const TeamConfig& config, const Tiles& tiles);

}  // namespace shoal::generator
