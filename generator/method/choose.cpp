// The choice among an operation's methods.
#include <algorithm>

#include "method/method.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::generator {

const Method* method_for(const Operation& operation, Algorithm algorithm) {
  const auto found = std::ranges::find(operation.methods, algorithm, &Method::algorithm);
  return found == operation.methods.end() ? nullptr : *found;
}

Config first_candidate(const Method& method, const Problem& problem, const Target& target) {
  const std::vector<Config> all = method.candidates(problem, target);
  if (all.empty()) {
    refuse(
        "algorithm={} needs more shared memory or newer tensor cores than {} has for '{}': use "
        "algorithm=automatic",
        name(method.algorithm()), target.name(), to_text(problem));
  }
  return all.front();
}

int order_limit(Algorithm algorithm, const Problem& problem) {
  if (algorithm == Algorithm::automatic) return problem.operation().limit.largest;
  const Method* method = method_for(problem.operation(), algorithm);
  return method == nullptr ? 0 : method->limit(problem);
}

Choice choose(const Problem& problem, const Target& target) {
  if (problem.n() == 0)
    return {TeamConfig{.staging = Staging::none}, "There is no matrix, and a thread writes each answer."};
  const Operation& operation = problem.operation();
  if (const Method* asked = method_for(operation, problem[field::algorithm]))
    return asked->choose(problem, target);
  const auto first =
      std::find_if(operation.methods.begin(), operation.methods.end() - 1, [&](const Method* method) {
        return problem.n() <= method->limit(problem) && method->prefers(problem, target);
      });
  return (*first)->choose(problem, target);
}

std::vector<Config> candidates(const Problem& problem, const Target& target) {
  std::vector<Config> found{choose(problem, target).config};
  if (problem.n() == 0) return found;
  const Algorithm asked = problem[field::algorithm];
  for (const Method* method : problem.operation().methods) {
    if ((asked != Algorithm::automatic && asked != method->algorithm()) ||
        problem.n() > method->limit(problem))
      continue;
    for (const Config& config : method->candidates(problem, target)) {
      if (std::ranges::find(found, config) == found.end()) found.push_back(config);
    }
  }
  return found;
}

}  // namespace shoal::generator
