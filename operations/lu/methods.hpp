// The ways to compute LU's operations.
#pragma once

#include "block/in_block.hpp"
#include "block/in_one_warp.hpp"
#include "lu/lu.hpp"
#include "team/in_team.hpp"

namespace shoal::generator::lu {

std::unique_ptr<TeamNeeds> team_needs(const Problem& problem);
std::unique_ptr<BlockNeeds> block_needs(const Problem& problem);
WarpNeeds warp_needs(const Problem& problem);

/// The device header of a team, or with a suffix that of a block.
inline std::string header_of(const Dense& dense, std::string_view suffix = "") {
  return std::string("lu/")
             .append(dense.inverts() ? inverse.name : dense.problem.operation().name)
             .append(suffix) +
         ".cuh";
}

/// Whether it is a solve that needs no factors.
inline bool keeps_nothing(const Problem& problem) {
  return &problem.operation() == &gesv && !problem[field::keep_factors] && !problem[rcond] &&
         !problem[equilibrate];
}

inline bool cramer_serves(const Problem& problem) {
  return keeps_nothing(problem) && exchanges_rows(problem);
}

class ByCramer final : public InTeam {
 public:
  constexpr ByCramer() : InTeam(Algorithm::cramer, team_needs) {}

  [[nodiscard]] int limit(const Problem& problem) const override { return cramer_serves(problem) ? 3 : 0; }
  // Only a single float is too few bytes to hide the guards behind.
  [[nodiscard]] bool prefers(const Problem& problem, const Target& /*target*/) const override {
    return problem.n() > 1 || problem.type() != Type::f32;
  }

 private:
  [[nodiscard]] std::string_view reason() const override {
    return "No factors are kept, and to order 3 Cramer's rule with its guards measures no slower than LU.";
  }
};

class ByHuard final : public Method {
 public:
  constexpr ByHuard() : Method(Algorithm::huard) {}

  [[nodiscard]] int limit(const Problem& problem) const override;
  [[nodiscard]] bool prefers(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;
};

inline constexpr ByCramer by_cramer;
inline constexpr ByHuard by_huard;
inline constexpr InOneWarp in_one_warp(warp_needs);
inline constexpr InTeam in_thread(Algorithm::unrolled, team_needs);
inline constexpr InTeam in_lanes(Algorithm::registers, team_needs);
inline constexpr InBlock in_block(block_needs);

}  // namespace shoal::generator::lu
