// One way to compute an operation. InTeam and InBlock serve any family that states its needs; a family that
// fits neither writes a method of its own.
#pragma once

#include <vector>

#include "emit/emit.hpp"
#include "method/config.hpp"

namespace shoal::generator {

/// Methods are constants. Apart from limit(), they get problems from work_of whose n is from 1 to the limit.
class Method {
 public:
  constexpr explicit Method(Algorithm algorithm) : algorithm_(algorithm) {}

  [[nodiscard]] Algorithm algorithm() const { return algorithm_; }

  /// The largest n that it takes for the problem's other fields; 0 if it takes none.
  [[nodiscard]] virtual int limit(const Problem& problem) const { return problem.operation().limit.largest; }
  /// Whether it is quicker than the methods after it.
  [[nodiscard]] virtual bool prefers(const Problem& /*problem*/, const Target& /*target*/) const {
    return true;
  }
  [[nodiscard]] virtual Choice choose(const Problem& problem, const Target& target) const = 0;
  /// Those worth timing. It may repeat one.
  [[nodiscard]] virtual std::vector<Config> candidates(const Problem& problem,
                                                       const Target& target) const = 0;
  [[nodiscard]] virtual Source emit(const Problem& problem, const Config& config) const = 0;

 protected:
  ~Method() = default;

 private:
  Algorithm algorithm_;
};

/// For a method that needs tensor cores. Refuses a card for which it has no candidate.
Config first_candidate(const Method& method, const Problem& problem, const Target& target);

/// Null if the operation has none.
const Method* method_for(const Operation& operation, Algorithm algorithm);

}  // namespace shoal::generator
